"""Fills the page's template."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from PIL import Image

from isogloss import layout
from isogloss.provenance.records import Record
from isogloss.report.answers import QUESTIONS, answer
from isogloss.report.contents import FIGURES
from isogloss.report.coverage import coverage_warnings
from isogloss.report.widgets import widget_data

_WIDEST = 2000  # pixels; the PDF has the detail
_PIXELS_PER_POINT = 1.55


@dataclass(frozen=True)
class ModelResults:
    name: str
    tables: dict[str, pd.DataFrame]
    failure: Mapping[str, str] | None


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


def _figure(record: Record, parts: Mapping[str, Path]) -> dict[str, Any]:
    step, wildcards = record["step"], dict(record["wildcards"])
    return {
        "entry": FIGURES[step],
        "model": wildcards.pop("model", None),
        "detail": record["settings"].get("family") or ", ".join(wildcards.values()),
        "caption": parts[f"{step}.rst"].read_text("utf-8"),
        "image": _embedded(Path(record["outputs"]["png"]["path"])),
        "record": record,
    }


def render(
    models: Sequence[ModelResults],
    figures: Sequence[Record],
    warnings: Sequence[str],
    parts: Mapping[str, Path],
) -> str:
    """`parts` holds the template, its style and script, and the captions, by file name."""
    loader = jinja2.FunctionLoader(lambda name: parts[name].read_text("utf-8"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["link"] = lambda path: Path(path).relative_to(layout.RESULTS).as_posix()
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    order = list(FIGURES)
    return environment.get_template("page.html").render(
        models=models,
        answers={question: [answer(question, model.tables) for model in models] for question in QUESTIONS},
        warnings=warnings,
        model_warnings=[list(coverage_warnings(model.tables)) for model in models],
        sections=list(dict.fromkeys(entry.section for entry in FIGURES.values())),
        figures=[
            _figure(record, parts)
            for record in sorted(figures, key=lambda record: order.index(record["step"]))
        ],
        widgets=[widget_data(model.tables) for model in models],
        sources={name: source for record in figures for name, source in record["sources"].items()},
        record_suffix=layout.RECORD_SUFFIX,
    )
