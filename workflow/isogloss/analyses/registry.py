"""Loads the analyses by name, for the Snakefile, the headlines, the report and a paper."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

from isogloss.analyses.analysis import Analysis
from isogloss.analyses.measures import OUT_OF, WHOLE, Label, Measure
from isogloss.storage.tables import read_table
from isogloss.study.analysis_names import ANALYSES


@cache
def load_analysis(name: str) -> Analysis:
    """Return the `ANALYSIS` that this folder declares, once its files have been checked."""
    declared = getattr(import_module(f"isogloss.analyses.{name}"), "ANALYSIS", None)
    if not isinstance(declared, Analysis):
        raise Analysis(name=name).fault(
            "its __init__.py needs `ANALYSIS = Analysis(...)`: see docs/extending.md."
        )
    analysis = replace(declared, name=name)
    analysis.check_folder()
    return analysis


@cache
def all_labels() -> dict[str, Label]:
    """Return the label of every headline number, in the report's order."""
    labels: dict[str, Label] = {}
    for analysis in map(load_analysis, ANALYSES):
        if taken := labels.keys() & analysis.labels.keys():
            raise analysis.fault(f"another analysis has a headline `{min(taken)}` too. Rename it.")
        labels |= analysis.labels
    return labels


def measures_in(paths: Mapping[str, Path]) -> list[Measure]:
    """Return the headline numbers of all the analyses whose tables are among these, which are one model's."""
    tables = {name: read_table(path) for name, path in paths.items()}
    return [measure for name in ANALYSES for measure in load_analysis(name).headlines(tables)]


def _cell(measure: Measure | None, label: Label) -> str:
    if measure is None or measure.value is None:
        return "not run" if measure is None else "-"
    if label.form == OUT_OF:
        return f"{measure.value:g} of {measure.n}"
    return f"{measure.value:{'g' if label.form == WHOLE else '.3f'}}"


def headline_rows(columns: Mapping[str, Mapping[str, Measure]]) -> list[list[str]]:
    """Return the short table of headlines: each one's label, and its value in each model's measures."""
    return [
        [label.printed, *(_cell(measures.get(name), label) for measures in columns.values())]
        for name, label in all_labels().items()
        if label.printed and any(name in measures for measures in columns.values())
    ]
