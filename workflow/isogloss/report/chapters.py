"""Works out what each analysis has to show, so that the page can leave out the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.report.contents import CATALOGUE, Entry, call_with, tables_read
from isogloss.report.embedding import embedded_image
from isogloss.report.sections import UNMEASURED, Answer, Section, Widget
from isogloss.report.subjects import FAILED, NOT_RUN, Subject
from isogloss.store.records import Record


class Declaration(NamedTuple):
    """What an analysis declares for the report."""

    name: str
    figures: Mapping[str, Entry]  # by step
    section: Section


class Question(NamedTuple):
    anchor: str
    text: str
    answers: dict[str, Answer]  # by subject
    tables: list[str]

    @property
    def has_result(self) -> bool:
        """Whether any subject has a verdict, or at least a number."""
        lacking = (UNMEASURED, FAILED.verdict, NOT_RUN.verdict)
        return any(each.size or each.verdict not in lacking for each in self.answers.values())


class ShownFigure(NamedTuple):
    anchor: str
    entry: Entry
    model: str | None
    detail: str
    caption: str
    image: dict[str, Any]
    record: Record


@dataclass(frozen=True)
class Chapter:
    """One analysis's part of the page."""

    name: str
    title: str
    section: Section
    subjects: Sequence[Subject]
    asked: list[Question]
    figures: list[ShownFigure]
    warnings: dict[str, list[str]]  # by subject
    widget_data: dict[str, dict[str, Any]]  # by subject and widget; false where it has nothing to show

    @property
    def questions(self) -> list[Question]:
        return [question for question in self.asked if question.has_result]

    @property
    def widgets(self) -> list[Widget]:
        data = self.widget_data.values()
        return [widget for widget in self.section.widgets if any(each[widget.name] for each in data)]

    @property
    def is_shown(self) -> bool:
        return bool(self.questions or self.figures or self.widgets)


def _figure(record: Record, entry: Entry, files: Mapping[str, Path]) -> ShownFigure:
    path, wildcards = Path(record["outputs"]["png"]["path"]), dict(record["wildcards"])
    return ShownFigure(
        "-".join(("figure", *path.with_suffix("").parts[1:])),
        entry,
        wildcards.pop("model", None),
        record["settings"].get("family") or ", ".join(wildcards.values()),
        files[f"{record['step']}.rst"].read_text("utf-8"),
        embedded_image(path),
        record,
    )


def _widget_data(widget: Widget, subject: Subject) -> Any:
    if widget.data:
        return call_with(subject.tables, widget.data) or None
    return len(subject.tables.get(widget.tables[0], ())) > 0


def build_chapter(
    declared: Declaration, subjects: Sequence[Subject], records: Sequence[Record], files: Mapping[str, Path]
) -> Chapter:
    """Answer the analysis's questions for each subject, and pick its figures from those of the `records`."""
    name, entries, section = declared
    asked = [
        Question(
            f"{name}-{number}",
            text,
            {subject.name: subject.answer(function) for subject in subjects},
            [table for table in tables_read(function) if table != CATALOGUE],
        )
        for number, (text, function) in enumerate(section.questions.items(), start=1)
    ]
    figures = [
        _figure(record, entry, files)
        for step, entry in entries.items()
        for record in records
        if record["step"] == step and not record.get("blank")
    ]
    return Chapter(
        name,
        next((entry.section for entry in entries.values()), name.capitalize()),
        section,
        subjects,
        asked,
        figures,
        {each.name: list(call_with(each.tables, section.warnings) or ()) for each in subjects},
        {each.name: {one.name: _widget_data(one, each) for one in section.widgets} for each in subjects},
    )
