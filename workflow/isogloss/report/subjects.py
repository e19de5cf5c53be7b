"""Reads the tables of each model and each series: the subjects that the report answers its questions for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from isogloss.figures.catalogue import Catalogue
from isogloss.report.contents import CATALOGUE, call_with
from isogloss.report.sections import Answer
from isogloss.step import Step
from isogloss.storage.frames import read_frame
from isogloss.store.records import Record, read_record

FAILED = Answer("Failed", "A job that this needs did not finish.")
NOT_RUN = Answer("Not run", "The tables that this needs have not been made yet for the current config.")


@dataclass(frozen=True)
class Subject:
    name: str
    tables: dict[str, Any]
    unfinished: Mapping[str, Any]  # what it is `lacking`, and a `step`, `cause` and `log` if it failed
    checkpoint: Record | None = None
    is_series: bool = False

    @property
    def unanswered(self) -> Answer:
        return FAILED if "cause" in self.unfinished else NOT_RUN

    def answer(self, function: Callable[..., Answer]) -> Answer:
        return call_with(self.tables, function) or self.unanswered


def read_model(step: Step, name: str, role: str = "table") -> Subject:
    """Return a model with its tables. `role` starts the names of those inputs, and differs for a variant."""
    paths = step.each(f"{role}/{name}")
    tables: dict[str, Any] = {table: read_frame(path) for table, path in paths.items()}
    record = read_record(paths["languages"]) if "languages" in paths else None
    if "languages" in tables:
        colours = step.settings["colours"] or {}
        tables[CATALOGUE] = Catalogue.of(tables["languages"], tables["concepts"], colours).for_a_page()
    checkpoint = record and next(iter(record["models"].values()))
    return Subject(name, tables, step.settings["unfinished"].get(name, {}), checkpoint)


def read_series(step: Step, name: str, summaries: Mapping[str, pd.DataFrame]) -> Subject:
    """Return a series with its own rows of the study's summary tables."""
    tables = {stem: table[table.series == name] for stem, table in summaries.items() if "series" in table}
    if (languages := summaries.get("series_languages")) is not None:
        tables[CATALOGUE] = Catalogue.of(languages, None, step.settings["colours"]).for_a_page()
    return Subject(name, tables, step.settings["unfinished"].get("", {}), is_series=True)
