"""Writes the whole study on one page, from its analyses' sections, tables and figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from isogloss import layout
from isogloss.geometry.resampling import LEVEL
from isogloss.names import counted
from isogloss.report.chapters import Chapter, Declaration, build_chapter
from isogloss.report.comparisons import compare_variant
from isogloss.report.contents import CATALOGUE
from isogloss.report.embedding import embedded_tables
from isogloss.report.language_names import search_terms
from isogloss.report.opening import main_answers
from isogloss.report.subjects import Subject, read_model, read_series
from isogloss.report.terms import Terms
from isogloss.step import Step
from isogloss.storage.frames import read_frame
from isogloss.store.anonymity import Anonymiser
from isogloss.store.records import Record, read_record


def _template(files: Mapping[str, Path], labels: Mapping[str, str]) -> jinja2.Template:
    loader = jinja2.FunctionLoader(lambda name: files[name].read_text("utf-8"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    terms = Terms(files["glossary.md"])
    # Jinja would otherwise work out a filter of fixed text once, as it reads the template.
    environment.filters["termed"] = jinja2.pass_context(lambda _, text: terms.linked(text))
    environment.filters["label"] = labels.__getitem__
    environment.filters["stems"] = lambda paths: sorted({Path(path).stem for path in paths})
    environment.filters["written"] = lambda value, form: format(value, form).replace("-", "−")
    environment.globals.update(terms=terms, counted=counted, record_suffix=layout.RECORD_SUFFIX)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("page.html")


def _records(step: Step, *names: str) -> list[Record]:
    return [record for name in names for path in step.each(name).values() if (record := read_record(path))]


def _data_warnings(step: Step) -> list[str]:
    records = _records(step, "lexicon", "contexts", "text", "chat", "encoder")
    warnings = dict.fromkeys(each for record in records for each in record.get("warnings", []))
    return list(map(Anonymiser.of_records(records).text, warnings))


def _for_scripts(step: Step, model: Subject, chapters: Sequence[Chapter]) -> dict[str, Any]:
    """Return what the page's scripts know of one model: its names, its widgets' data and its tables."""
    paths = step.each(f"table/{model.name}")
    paths |= {f"summary/{name}": path for name, path in step.each("summary").items()}
    needed = {name for chapter in chapters for widget in chapter.widgets for name in widget.tables}
    catalogue = model.tables.get(CATALOGUE)
    return {
        "name": model.name,
        "languages": dict(catalogue.languages["name"].items()) if catalogue else {},
        "concepts": dict(catalogue.concepts.label.items()) if catalogue else {},
        "widgets": {name: data for each in chapters for name, data in each.widget_data[model.name].items()},
        "tables": embedded_tables(paths, needed),
    }


def write_page(
    step: Step, declared: Sequence[Declaration], labels: Mapping[str, str], training: Declaration | None
) -> None:
    """Write the report. The last of the `declared` is the summary, and `labels` name the headline numbers.

    `training` is the analysis of the study's series, if it has any.
    """
    files, records = step.each("part"), _records(step, "png")
    summaries = {name: read_frame(path) for name, path in step.each("summary").items()}
    models = [read_model(step, name) for name in step.settings["models"]]
    series = [read_series(step, name, summaries) for name in step.settings.get("series") or ()]
    *of_models, summary = (build_chapter(each, models, records, files) for each in declared)
    chapters = [*([build_chapter(training, series, records, files)] if training else []), *of_models]
    variants = [
        compare_variant(
            name,
            settings,
            of_models,
            {model.name: read_model(step, model.name, f"variant/{name}") for model in models},
            summaries.get("robustness"),
        )
        for name, settings in step.settings["described_variants"].items()
    ]
    differences = summaries.get("differences")
    catalogues = [each.tables[CATALOGUE] for each in (*models, *series) if CATALOGUE in each.tables]
    codes = list(catalogues[0].languages.index) if catalogues else []
    finders = [widget for chapter in chapters for widget in chapter.widgets if widget.finds_languages]
    page = _template(files, labels).render(
        models=models,
        series=series,
        n_languages=len(codes),
        all_chapters=chapters,
        summary=summary,
        opening=main_answers(chapters),
        finders=finders,
        variants=variants,
        others_unfinished=step.settings["unfinished"].get("", {}),
        differences=None
        if differences is None or differences.empty
        else list(differences[differences.q < LEVEL].itertuples()),
        warnings=_data_warnings(step),
        data={
            "models": [_for_scripts(step, each, of_models) for each in models or [read_model(step, "")]],
            "searchTerms": search_terms(codes if finders else ()),
        },
        sources={name: source for record in records for name, source in record["sources"].items()},
    )
    step.outputs["report"].write_text(page, encoding="utf-8")
