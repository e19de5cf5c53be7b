"""The pieces from which an analysis builds its section of the report.

Each function of a section takes one model's tables as DataFrames, by the names of its arguments.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from isogloss.concepts import is_contrast

YES, PARTLY, NO, UNTESTABLE, UNMEASURED = "Yes", "Partly", "Not shown", "No control can tell", "Not measured"
REFUTED = "No"
_NEARLY_ALL = 0.9
STRONG_COSINE = 0.5
_MOST_LISTED = 8


class Answer(NamedTuple):
    """One model's answer to one question."""

    verdict: str
    sentence: str  # or several, on as many lines as they need
    size: str = ""  # of the effect, in a few words, shown beside the verdict
    caveat: str = ""  # a few words that qualify the size, shown wherever the verdict is


class Bar(NamedTuple):
    label: str
    value: float
    is_control: bool = False  # a control, placebo or baseline, which is drawn in grey


class Summary(NamedTuple):
    """A result in a plain sentence or two, with a bar chart of its numbers."""

    sentence: str
    measure: str  # what the bars show
    bars: Sequence[Bar]
    form: str = ".2f"  # how the bars' values are written
    reach: float = 1  # the least value at which the chart's scale ends


class Highlight(NamedTuple):
    """A candidate for the main answers that open the report. It has the verdict of the question, if any."""

    rank: int  # the lowest are chosen first, and come first
    question: str
    summaries: Callable[..., Iterable[Summary]]


class Topic(NamedTuple):
    """What a section adds to the report's introduction. Several sections may share one topic."""

    title: str  # of the report, if this is its first topic
    sentence: str


class Widget(NamedTuple):
    """An interactive view, drawn by the function of its name in `<name>.js` in its analysis's folder."""

    name: str
    title: str
    data: Callable[..., Any] | None = None  # what the function is given
    tables: Sequence[str] = ()  # that it reads from the page. With no `data`, the first must have rows
    finds_languages: bool = False  # it is then linked from the top of the page, and precedes the figures


@dataclass(frozen=True)
class Section:
    questions: Mapping[str, Callable[..., Answer]] = field(default_factory=dict)
    warnings: Callable[..., Iterable[str]] = lambda: ()  # what to know before trusting the numbers
    widgets: Sequence[Widget] = ()
    method: str = ""  # how the questions are answered, in plain words. A blank line starts a paragraph
    highlights: Sequence[Highlight] = ()  # the most important first
    topic: Topic | None = None


_TITLE = "How languages are represented"
GEOMETRY = Topic(
    _TITLE,
    "It tests the claim of the paper arXiv 2606.14347 that the difference between two languages is one "
    "direction in a model's vector space, so that roi − king points the same way as chien − dog.",
)
STEERING = Topic(
    _TITLE,
    "It adds a steering vector to the model's hidden state, to move it toward a language, and measures what "
    "changes.",
)


def by_share(passed: int, tested: int) -> str:
    """Return Yes if nine in ten cases passed, Partly if any did, and otherwise Not shown."""
    return YES if passed >= _NEARLY_ALL * tested else PARTLY if passed else NO


def by_majority(passed: int, tested: int) -> str:
    """Return the same as `by_share`, but Not shown unless more than half passed."""
    return by_share(passed, tested) if 2 * passed > tested else NO


def of_contrasts(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of language pairs, without those of relations."""
    return table[table.concept.map(is_contrast).astype(bool)]


def stability_verdict(linearity: pd.DataFrame) -> str:
    """Return the verdict on the directions. A tiny cosine can be significant, so Yes needs a large one."""
    contrasts = of_contrasts(linearity)
    verdict = by_share(int(contrasts.established.sum()), len(contrasts))
    return PARTLY if verdict == YES and contrasts.heldout_cosine.median() < STRONG_COSINE else verdict


def no_firmer_than(ground: str, answer: Answer, reason: str) -> Answer:
    """Lower the verdict to `ground`, that of a result which it depends on, and then add the reason."""
    firmness = (NO, PARTLY, YES)
    if answer.verdict not in firmness or firmness.index(answer.verdict) <= firmness.index(ground):
        return answer
    sentence = f"{answer.sentence} But {reason}, so this may come from spelling or sampling alone."
    return Answer(ground, sentence, answer.size, "may come from spelling or sampling alone")


def resting_on(linearity: pd.DataFrame, answer: Answer, which: str = "language pairs") -> Answer:
    """Lower a verdict to that on the directions, for a claim that gibberish could satisfy too."""
    contrasts = of_contrasts(linearity)
    passed = int(contrasts.established.sum())
    reason = (
        f"only {passed} of {len(contrasts)} {which} have an established direction"
        if passed < len(contrasts)
        else "the language pairs' directions are weak"
    )
    # The claim is tested on all the languages at once, so a few real ones cannot vouch for it.
    ground = NO if by_majority(passed, len(contrasts)) == NO else stability_verdict(linearity)
    return no_firmer_than(ground, answer, reason)


def listed(names: pd.Series) -> str:
    """Return the first few names, and how many more there are."""
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
