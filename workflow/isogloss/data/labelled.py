"""Labelled sentences, and the samples of them that a monitor reads."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from isogloss.errors import UserError
from isogloss.names import counted
from isogloss.seeds import stable_hash

PARALLEL = "parallel"  # a third fold, besides training and held-out, whose labels are never read
LEAST_EXAMPLES = 5  # with a label and without it, to fit a direction or measure a rate
LEAST_PARALLEL = 20  # sentences, for a forecast


class Sentence(NamedTuple):
    place: str  # where to look it up: a line's number, or its id in a public source
    group: str  # shared by translations, and by the cases of one template
    label: str  # empty in a parallel text
    text: str


def _in_turns(sentences: list[Sentence], kind: Callable[[Sentence], str]) -> list[Sentence]:
    """Return the first sentence of each kind, then the second of each, and so on."""
    seen: Counter[str] = Counter()

    def turn(sentence: Sentence) -> int:
        seen[kind(sentence)] += 1
        return seen[kind(sentence)]

    return sorted(sentences, key=turn)


def sample(sentences: Iterable[Sentence], most: int, seed: int) -> list[Sentence]:
    """Return up to `most`, spread over the groups and evenly over the labels, so that a rare one is kept.

    Groups are drawn in the same order in every language. Neither the order of the rows nor the spelling of
    the labels changes the sample.
    """

    def order(sentence: Sentence) -> tuple[int, int]:
        return stable_hash(seed, "monitor", sentence.group), stable_hash(seed, "monitor", sentence.text)

    spread = _in_turns(sorted(sentences, key=order), lambda each: each.group)
    return sorted(_in_turns(spread, lambda each: each.label)[:most], key=order)


def detected_labels(name: str, positive: str | None, *parts: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the labels that the monitor `name` detects, and those that are too rare. Raise if it has none.

    Each of `parts` lists the labels of the training language's sentences in one fold.
    """
    counts = [Counter(part) for part in parts]
    every = sum(counts, Counter[str]())
    held = ", ".join(f"`{label[:40]}` ({count:,})" for label, count in every.most_common(8))
    if len(every) < 2:
        found = f"only the label {held}" if every else "no labelled sentence"
        raise UserError(
            f"The monitor `{name}` has {found} in its training language. Give it examples of two labels or "
            "more, or name the right `columns` and the right language to `train` in."
        )
    if positive and positive not in every:
        raise UserError(
            f"The monitor `{name}` has `positive: {positive}`, which never occurs. Give one of its labels: "
            f"{held}."
        )

    def fewest(label: str) -> int:
        return min(min(count[label], count.total() - count[label]) for count in counts)

    asked = [positive] if positive else sorted(every)
    if not (usable := [label for label in asked if fewest(label) >= LEAST_EXAMPLES]):
        raise UserError(
            f"The monitor `{name}` has too few examples: {held}, in {counted(every.total(), 'sentence')}. It "
            f"needs {LEAST_EXAMPLES} with its label and {LEAST_EXAMPLES} without, for training and again for "
            "testing. Add sentences: about 30 of each label is the least, and 300 is better."
        )
    return usable, [label for label in asked if label not in usable]


def require_width(name: str, vector: int, states: int) -> None:
    if vector != states:
        raise UserError(
            f"The vector of the monitor `{name}` has {vector:,} numbers, and this model's states have "
            f"{states:,}. Give a vector that was made on this model, or name the right one in the monitor's "
            "`models`."
        )
