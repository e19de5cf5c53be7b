"""Compares a study's verdicts and headline numbers with those of a variant."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from isogloss.report.chapters import Chapter, Question
from isogloss.report.sections import NO, PARTLY, REFUTED, UNMEASURED, UNTESTABLE, YES, Answer
from isogloss.report.subjects import Subject

_UNESTIMATED = ("_p", "_permuted_gap")  # the verdicts say whether a test still passes
_DECIDED = (YES, PARTLY, NO, REFUTED)


class Comparison(NamedTuple):
    model: str
    question: Question
    before: Answer
    after: Answer

    @property
    def obstacle(self) -> str:
        """Why the two verdicts cannot be compared, or nothing if they can."""
        if self.before.verdict in _DECIDED:
            lacks = self.after.verdict not in (*_DECIDED, UNMEASURED, UNTESTABLE)
            return "The variant has no results for these" if lacks else ""
        return "" if self.after.verdict in _DECIDED else "These have no tested result in the study itself"


class Variant(NamedTuple):
    name: str
    settings: str
    comparisons: list[Comparison]
    moved: list[Any]  # rows of `robustness`, with the study's own number beside them

    @property
    def compared(self) -> list[Comparison]:
        return [each for each in self.comparisons if not each.obstacle]

    @property
    def changes(self) -> list[Comparison]:
        return [each for each in self.compared if each.before.verdict != each.after.verdict]

    @property
    def uncompared(self) -> list[Comparison]:
        return [each for each in self.comparisons if each.obstacle]


def _moved(robustness: pd.DataFrame, name: str) -> Iterator[Any]:
    own, main = (robustness[robustness.variant == each] for each in (name, robustness.variant[0]))
    both = own.merge(main, on=["model", "measure"], suffixes=("", "_main"))
    fixed = both.measure.str.endswith(_UNESTIMATED)
    same = (both.value == both.value_main) | (both.value.isna() & both.value_main.isna())
    yield from both[~(fixed | same | both.value.between(both.low_main, both.high_main))].itertuples()


def compare_variant(
    name: str,
    settings: str,
    chapters: Sequence[Chapter],
    models: Mapping[str, Subject],
    robustness: pd.DataFrame | None,
) -> Variant:
    """Answer the chapters' questions again from the variant's `models`, beside the study's own answers."""
    comparisons = [
        Comparison(model, question, before, models[model].answer(chapter.section.questions[question.text]))
        for chapter in chapters
        for question in chapter.asked
        for model, before in question.answers.items()
    ]
    moved = [] if robustness is None or robustness.empty else list(_moved(robustness, name))
    return Variant(name, settings, comparisons, moved)
