"""Sets a language pair's budget of new tokens, and cuts fluent sentences to it as reference texts.

The ceiling is the share of fluent texts that the judges pass. The floor is the share of the same texts that
they pass as answers to prompts on other topics.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import cycle, islice

from isogloss.analyses.generation.continuations import CEILING, FLOOR, REFERENCE_COLUMNS, one_line
from isogloss.analyses.generation.flaws import letters
from isogloss.concepts import ends
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import HELD_OUT
from isogloss.step import Step
from isogloss.storage.tables import read_table, write_table

_MOST_NEW_TOKENS = 512
_MOST_TEXTS = 64


def _tokens_a_letter(vocabulary: Vocabulary, texts: Iterable[str]) -> float:
    sizes = [(len(vocabulary.encode(text)), letters(text)) for text in texts]
    return sum(tokens for tokens, _ in sizes) / max(sum(length for _, length in sizes), 1)


def token_budget(
    vocabulary: Vocabulary, new_tokens: int, english: Iterable[str], languages: Iterable[Iterable[str]]
) -> int:
    """Scale `new_tokens` by the rounded ratio of the costliest language's tokens per letter to English's."""
    cost = max(_tokens_a_letter(vocabulary, texts) for texts in languages) / _tokens_a_letter(
        vocabulary, english
    )
    return min(new_tokens * max(round(cost), 1), _MOST_NEW_TOKENS)


def cut(vocabulary: Vocabulary, text: str, budget: int) -> str:
    offsets = vocabulary.tokenizer.encode(text, add_special_tokens=False).offsets
    return one_line(text[: offsets[budget][0]] if len(offsets) > budget else text)


def _references(
    texts: dict[str, str], translations: dict[str, str], prompts: list[str]
) -> Iterator[tuple[str, str, str, str]]:
    """Yield (kind, fold, prompt, text). As with generated texts, only prompts in one fold are compared."""
    folds = max(1, len(texts) // max(len(prompts), 1))
    for place, (number, text) in enumerate(texts.items()):
        yield CEILING, f"{CEILING} {place % folds}", translations.get(number, ""), text
    for prompt, text in islice(zip(cycle(prompts), cycle(texts.values())), max(len(prompts), len(texts))):
        yield FLOOR, FLOOR, prompt, text


def run(step: Step) -> None:
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    sentences = {
        code: {row["number"]: row["text"] for row in read_table(path)}
        for code, path in step.each("sentences").items()
    }
    english = step.inputs["english"].read_text("utf-8").splitlines()[1:]
    budget = token_budget(
        vocabulary, step.settings["new_tokens"], english, map(dict.values, sentences.values())
    )
    step.outputs["budget"].write_text(json.dumps(budget))
    rows = []
    for source, path in step.each("prompts").items() if vocabulary.ids.mask is None else ():
        (target,) = set(ends(step.settings["contrast"])) - {source}
        own, translations = sentences[target], sentences[source] if step.settings["parallel"] else {}
        # Take the longest sentences, since a generated answer also fills its budget.
        longest = sorted(own, key=lambda number: -len(own[number]))[:_MOST_TEXTS]
        texts = {number: cut(vocabulary, own[number], budget) for number in longest}
        prompts = [row["text"] for row in read_table(path, fold=HELD_OUT)]
        rows += [(source, target, *each) for each in _references(texts, translations, prompts)]
    write_table(
        step.outputs["references"],
        REFERENCE_COLUMNS,
        (dict(zip(REFERENCE_COLUMNS, row, strict=True)) for row in rows),
    )
