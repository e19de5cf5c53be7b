"""The step that writes the whole study on one page, from its analyses' sections and figures."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from isogloss import layout
from isogloss.data.text_sizes import unequal_texts
from isogloss.figures.catalogue import Catalogue
from isogloss.provenance.records import Record, read_record
from isogloss.report.comparisons import Answers, compare_variant, shown_differences
from isogloss.report.contents import Entry, call_with, figures_of, parts
from isogloss.report.sections import Answer, Section
from isogloss.step import Step
from isogloss.storage.frames import read_frame

_WIDEST = 2000  # pixels; the PDF has the detail
_PIXELS_PER_POINT = 1.55
_FAILED = Answer("Failed", "A job that this needs did not finish.")


@dataclass(frozen=True)
class _Model:
    name: str
    tables: dict[str, Any]
    failure: Mapping[str, str] | None


def _model(step: Step, name: str, role: str = "table") -> _Model:
    tables = {table: read_frame(path) for table, path in step.each(f"{role}/{name}").items()}
    if "languages" in tables:
        tables["catalogue"] = Catalogue.of(tables["languages"], tables["concepts"]).for_a_page()
    return _Model(name, tables, step.settings["unfinished"].get(name))


def _answers(models: Iterable[_Model], sections: Sequence[Section]) -> Answers:
    questions = [each for section in sections for each in section.questions.items()]
    return {
        (model.name, question): found
        for model in models
        for question, answer in questions
        if (found := call_with(model.tables, answer))
    }


def _embedded(path: Path) -> dict[str, Any]:
    with Image.open(path) as image:
        small = image.convert("RGB")
    small.thumbnail((_WIDEST, 3 * _WIDEST))
    # A palette makes a chart a third of the size.
    small.quantize(method=Image.Quantize.FASTOCTREE).save(content := io.BytesIO(), "png")
    size = {
        "width": round(small.width / _PIXELS_PER_POINT),
        "height": round(small.height / _PIXELS_PER_POINT),
    }
    return size | {"data": base64.b64encode(content.getvalue()).decode()}


def _figure(record: Record, entry: Entry, files: Mapping[str, Path]) -> dict[str, Any]:
    step, wildcards = record["step"], dict(record["wildcards"])
    return {
        "entry": entry,
        "model": wildcards.pop("model", None),
        "detail": record["settings"].get("family") or ", ".join(wildcards.values()),
        "caption": files[f"{step}.rst"].read_text("utf-8"),
        "image": _embedded(Path(record["outputs"]["png"]["path"])),
        "record": record,
    }


def _template(files: Mapping[str, Path]) -> jinja2.Template:
    loader = jinja2.FunctionLoader(lambda name: files[name].read_text("utf-8"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["link"] = lambda path: Path(path).relative_to(layout.RESULTS).as_posix()
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("page.html")


def _records(step: Step, *names: str) -> list[Record]:
    return [record for name in names for path in step.each(name).values() if (record := read_record(path))]


def _data_warnings(step: Step, figures: list[Record]) -> list[str]:
    records = _records(step, "lexicon", "contexts", "text", "chat", "encoder") + figures
    sentences = {code: path.read_bytes().count(b"\n") for code, path in step.each("text").items()}
    recorded = dict.fromkeys(each for record in records for each in record.get("warnings", []))
    return [*recorded, *unequal_texts(sentences)]


def run(step: Step) -> None:
    analyses, files = step.settings["analyses"], step.each("part")
    models = [_model(step, name) for name in step.settings["models"]]
    sections = [part.SECTION for part in parts([*analyses, "summary"], "section")]
    entries, records = figures_of([*analyses, "summary"]), _records(step, "png")
    widgets = [widget for section in sections for widget in section.widgets]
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
        for name, settings in step.settings["variants"].items()
    ]
    differences = summaries.get("differences")
    page = _template(files).render(
        models=models,
        answers={
            question: [answers.get((model.name, question), _FAILED) for model in models]
            for section in sections
            for question in section.questions
        },
        variants=variants,
        differences=None if differences is None or differences.empty else shown_differences(differences),
        warnings=_data_warnings(step, records),
        model_warnings=[
            [each for section in sections for each in call_with(model.tables, section.warnings) or ()]
            for model in models
        ],
        sections=list(dict.fromkeys(entry.section for entry in figures_of(analyses).values())),
        figures=[
            _figure(record, entry, files)
            for name, entry in entries.items()
            for record in records
            if record["step"] == name
        ],
        widgets=widgets,
        widget_data=[{each.name: call_with(model.tables, each.data) for each in widgets} for model in models],
        sources={name: source for record in records for name, source in record["sources"].items()},
        record_suffix=layout.RECORD_SUFFIX,
    )
    step.outputs["report"].write_text(page, encoding="utf-8")
