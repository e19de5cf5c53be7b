"""Writes the whole study on one page, from its analyses' sections, tables and figures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from isogloss import layout
from isogloss.figures.catalogue import Catalogue
from isogloss.report.comparisons import Answers, compare_variant, shown_differences
from isogloss.report.contents import CATALOGUE, Entry, call_with, tables_read
from isogloss.report.embedding import embedded_image, embedded_tables
from isogloss.report.sections import Answer, Section
from isogloss.report.terms import Terms
from isogloss.step import Step
from isogloss.storage.frames import read_frame
from isogloss.store.anonymity import Anonymiser
from isogloss.store.records import Record, read_record

_FAILED = Answer("Failed", "A job that this needs did not finish.")
_NOT_RUN = Answer("Not run", "The tables that this needs have not been made yet for today's config.")


class Chapter(NamedTuple):
    """One analysis's part of the page."""

    name: str
    figures: Mapping[str, Entry]  # by step
    section: Section


@dataclass(frozen=True)
class _Model:
    name: str
    tables: dict[str, Any]
    unfinished: Mapping[str, Any]  # what it is `lacking`, and a `step`, `cause` and `log` if it failed
    checkpoint: Record | None

    @property
    def unanswered(self) -> Answer:
        return _FAILED if "cause" in self.unfinished else _NOT_RUN


def _model(step: Step, name: str, role: str = "table") -> _Model:
    paths = step.each(f"{role}/{name}")
    tables: dict[str, Any] = {table: read_frame(path) for table, path in paths.items()}
    record = read_record(paths["languages"]) if "languages" in paths else None
    if "languages" in tables:
        colours = step.settings["colours"] or {}
        tables[CATALOGUE] = Catalogue.of(tables["languages"], tables["concepts"], colours).for_a_page()
    return _Model(
        name,
        tables,
        step.settings["unfinished"].get(name, {}),
        record and next(iter(record["models"].values())),
    )


def _series_tables(step: Step, summaries: Mapping[str, Any], name: str) -> dict[str, Any]:
    tables = {stem: table[table.series == name] for stem, table in summaries.items() if "series" in table}
    if (languages := summaries.get("series_languages")) is not None:
        tables[CATALOGUE] = Catalogue.of(languages, None, step.settings["colours"]).for_a_page()
    return tables


def _training(step: Step, summaries: Mapping[str, Any], section: Section) -> Iterator[dict[str, Any]]:
    """Yield what the page says of each series. A series has one entry, however many steps it has."""
    unanswered = _FAILED if "cause" in step.settings["unfinished"].get("", {}) else _NOT_RUN
    for name in step.settings["series"]:
        tables = _series_tables(step, summaries, name)
        yield {
            "name": name,
            "steps": list(tables["series_steps"].step) if "series_steps" in tables else [],
            "answers": {
                text: call_with(tables, each) or unanswered for text, each in section.questions.items()
            },
            "warnings": list(call_with(tables, section.warnings) or ()),
        }


def _answers(models: Iterable[_Model], sections: Sequence[Section]) -> Answers:
    questions = [each for section in sections for each in section.questions.items()]
    return {
        (model.name, question): found
        for model in models
        for question, answer in questions
        if (found := call_with(model.tables, answer))
    }


def _figure(record: Record, entry: Entry, files: Mapping[str, Path]) -> dict[str, Any]:
    step, wildcards = record["step"], dict(record["wildcards"])
    return {
        "entry": entry,
        "model": wildcards.pop("model", None),
        "detail": record["settings"].get("family") or ", ".join(wildcards.values()),
        "caption": files[f"{step}.rst"].read_text("utf-8"),
        "image": embedded_image(Path(record["outputs"]["png"]["path"])),
        "record": record,
    }


def _chapter(chapter: Chapter, records: list[Record], files: Mapping[str, Path]) -> dict[str, Any]:
    return chapter._asdict() | {
        "title": next((entry.section for entry in chapter.figures.values()), chapter.name.capitalize()),
        "figures": [
            _figure(record, entry, files)
            for name, entry in chapter.figures.items()
            for record in records
            if record["step"] == name
        ],
    }


def _template(files: Mapping[str, Path], terms: Terms, labels: Mapping[str, str]) -> jinja2.Template:
    loader = jinja2.FunctionLoader(lambda name: files[name].read_text("utf-8"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    # Jinja would otherwise work out a filter of fixed text once, as it reads the template.
    environment.filters["termed"] = jinja2.pass_context(lambda _, text: terms.linked(text))
    environment.filters["label"] = labels.__getitem__
    environment.filters["stems"] = lambda paths: sorted({Path(path).stem for path in paths})
    environment.filters["reads"] = lambda answer: [name for name in tables_read(answer) if name != CATALOGUE]
    environment.globals["terms"] = terms
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("page.html")


def _records(step: Step, *names: str) -> list[Record]:
    return [record for name in names for path in step.each(name).values() if (record := read_record(path))]


def _data_warnings(step: Step) -> list[str]:
    records = _records(step, "lexicon", "contexts", "text", "chat", "encoder")
    warnings = dict.fromkeys(each for record in records for each in record.get("warnings", []))
    return list(map(Anonymiser.of_records(records).text, warnings))


def _for_scripts(step: Step, model: _Model, sections: Sequence[Section]) -> dict[str, Any]:
    widgets = [widget for section in sections for widget in section.widgets]
    paths = step.each(f"table/{model.name}") | {
        f"summary/{n}": path for n, path in step.each("summary").items()
    }
    catalogue = model.tables.get(CATALOGUE)
    return {
        "name": model.name,
        "languages": dict(catalogue.languages["name"].items()) if catalogue else {},
        "concepts": dict(catalogue.concepts.label.items()) if catalogue else {},
        "widgets": {
            each.name: call_with(model.tables, each.data)
            if each.data
            else len(model.tables.get(each.tables[0], ())) > 0
            for each in widgets
        },
        "tables": embedded_tables(paths, {name for each in widgets for name in each.tables}),
    }


def write_page(
    step: Step, given: Sequence[Chapter], labels: Mapping[str, str], training: Chapter | None = None
) -> None:
    """Write the report. The last chapter is the summary, and `labels` name the headline numbers.

    `training` is the chapter on the study's series, if it has any.
    """
    files, records = step.each("part"), _records(step, "png")
    models = [_model(step, name) for name in step.settings["models"]]
    chapters = [_chapter(chapter, records, files) for chapter in given]
    sections = [chapter.section for chapter in given]
    answers = _answers(models, sections)
    summaries = {name: read_frame(path) for name, path in step.each("summary").items()}
    variants = [
        compare_variant(
            name,
            settings,
            answers,
            _answers((_model(step, model.name, f"variant/{name}") for model in models), sections),
            summaries.get("robustness"),
        )
        for name, settings in step.settings["described_variants"].items()
    ]
    differences = summaries.get("differences")
    page = _template(files, Terms(files["glossary.md"]), labels).render(
        models=models,
        chapters=chapters[:-1],
        summary=chapters[-1],
        answers={
            question: [answers.get((model.name, question), model.unanswered) for model in models]
            for section in sections
            for question in section.questions
        },
        training=training and _chapter(training, records, files),
        series=list(_training(step, summaries, training.section)) if training else [],
        variants=variants,
        others_unfinished=step.settings["unfinished"].get("", {}),
        differences=None if differences is None or differences.empty else shown_differences(differences),
        warnings=_data_warnings(step),
        model_warnings=[
            [each for section in sections for each in call_with(model.tables, section.warnings) or ()]
            for model in models
        ],
        data=[_for_scripts(step, model, sections) for model in models or [_model(step, "all steps")]],
        sources={name: source for record in records for name, source in record["sources"].items()},
        record_suffix=layout.RECORD_SUFFIX,
    )
    step.outputs["report"].write_text(page, encoding="utf-8")
