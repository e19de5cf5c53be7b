"""Chooses the main answers that open the report, from the highlights that the study's analyses offer."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from isogloss.report.chapters import Chapter, Question
from isogloss.report.contents import call_with
from isogloss.report.sections import Highlight, Summary

_MOST = 4


class MainAnswer(NamedTuple):
    chapter: Chapter
    highlight: Highlight
    question: Question | None  # which has the verdicts
    summaries: dict[str, list[Summary]]  # by subject

    @property
    def anchor(self) -> str:
        return self.question.anchor if self.question else self.chapter.name

    def extent(self, value: float) -> tuple[float, float]:
        """Return where a bar starts and how long it is, in percent. All subjects' charts share one scale."""
        charts = [summary for own in self.summaries.values() for summary in own]
        values = [0, *(each.reach for each in charts), *(bar.value for each in charts for bar in each.bars)]
        span = max(values) - min(values) or 1
        return 100 * (min(value, 0) - min(values)) / span, 100 * abs(value) / span


def _offered(chapter: Chapter) -> Iterator[MainAnswer]:
    """Yield the chapter's highlights that some subject has a result for, without their unmeasured bars."""
    asked = {question.text: question for question in chapter.asked}
    for highlight in chapter.section.highlights:
        question = asked.get(highlight.question)
        summaries = {
            subject.name: [
                each._replace(bars=[bar for bar in each.bars if not math.isnan(bar.value)])
                for each in call_with(subject.tables, highlight.summaries) or ()
            ]
            for subject in chapter.subjects
        }
        if any(summaries.values()) and (question is None or question.has_result):
            yield MainAnswer(chapter, highlight, question, summaries)


def main_answers(chapters: Sequence[Chapter]) -> list[MainAnswer]:
    """Return up to four, by rank. Every chapter's first is chosen before any chapter's second."""
    offered = [(turn, each) for chapter in chapters for turn, each in enumerate(_offered(chapter))]
    offered.sort(key=lambda pair: (pair[0], pair[1].highlight.rank))
    return sorted((each for _, each in offered[:_MOST]), key=lambda each: each.highlight.rank)
