"""Tidy UTF-8 tables, tab-separated, with one header row. An empty cell is a missing value."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

Row = Mapping[str, object]

# A spreadsheet would run such text as a formula. An added apostrophe prevents that, and `unescape` removes
# it.
_FORMULA = re.compile(r"'*[=+\-@]")
_FORMULA_STARTS = frozenset("'=+-@")  # far quicker to try than the pattern
_FLOATS = (float, np.floating)
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?")


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, _FLOATS):
        if not math.isfinite(value):
            raise ValueError(f"refusing to write {value} into a table")
        return f"{value + 0.0:.7g}"  # adding zero turns -0 into 0
    text = str(value)
    return (
        f"'{text}"
        if text[:1] in _FORMULA_STARTS and _FORMULA.match(text) and not _NUMBER.fullmatch(text)
        else text
    )


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_cell(row[column]) for column in columns] for row in rows)


def read_columns(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file, delimiter="\t"))


def read_cells(path: Path) -> list[list[str]]:
    """Return the rows below the header, without unescaping. It is several times faster than `read_table`."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def read_table(path: Path, **wanted: str) -> list[dict[str, str]]:
    """Return the rows as dictionaries. Keywords keep only the rows with that value in that column."""
    with path.open(encoding="utf-8", newline="") as file:
        reader = csv.reader(file, delimiter="\t")
        columns = next(reader)
        places = [(columns.index(column), cell) for column, cell in wanted.items()]
        rows = (
            (row for row in reader if all(row[place] == cell for place, cell in places)) if wanted else reader
        )
        plain = (map(unescape, row) if "'" in "".join(row) else row for row in rows)
        return [dict(zip(columns, row, strict=True)) for row in plain]


def concatenate(path: Path, columns: Sequence[str], parts: Iterable[Path]) -> None:
    write_table(path, columns, (row for part in parts for row in read_table(part)))
