"""Sums up a model's tables in a few numbers."""

from isogloss.analyses import ANALYSES
from isogloss.report.contents import call_with, parts
from isogloss.step import Step
from isogloss.storage.tables import read_table, write_table

_COLUMNS = ("measure", "value", "n")


def run(step: Step) -> None:
    tables = {name: read_table(path) for name, path in step.inputs.items()}
    found = (call_with(tables, part.measures) or () for part in parts(ANALYSES, "headlines"))
    rows = (dict(zip(_COLUMNS, each, strict=True)) for measures in found for each in measures)
    write_table(step.outputs["headlines"], _COLUMNS, rows)
