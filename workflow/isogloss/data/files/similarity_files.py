"""A table of similarities between languages: three columns, or a square with the languages on two sides."""

import math
import re
from collections.abc import Iterator, Mapping, Set
from pathlib import Path
from typing import NamedTuple

from isogloss.data.files.rows import Cells, read_cells
from isogloss.errors import file_error

_MISSING = re.compile(r"[-–—?.]*|#?n/?a|nan|null|none", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DISTANCES = "Give similarities, higher for closer languages: 1 − distance will do."
_FORM = "Put two languages and a number on each line, with tabs between, or give a square table."


class _Entry(NamedTuple):
    line: int
    one: str
    other: str
    value: float
    written: str


def _is_diagonal(entry: _Entry) -> bool:
    return entry.one.casefold() == entry.other.casefold()


def _number(cell: str) -> float | None:
    try:
        value = float(cell.removesuffix("%").replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value / (100 if cell.endswith("%") else 1) if math.isfinite(value) else None


def _entries(path: Path, line: int, one: str, cells: Mapping[str, str]) -> Iterator[_Entry]:
    for other, cell in cells.items():
        if (value := _number(cell)) is not None:
            yield _Entry(line, one, other, value, cell)
        elif not _MISSING.fullmatch(cell):
            raise file_error(path, line, f"`{cell[:40]}` is no number. Give one, or leave the cell empty.")


def _has_corner(path: Path, header: Cells, body: list[tuple[int, Cells]], known: Set[str]) -> bool:
    """R and pandas write the corner as nothing, as an empty cell, or as a label."""
    first, *others = map(str.casefold, header)
    if not first or first in others:
        return True
    if first in {cells[0].casefold() for _, cells in body}:
        return False
    # A lower triangle with no diagonal and no corner has the same shape as one with both.
    rows = [[value for value in map(_number, cells[1:]) if value is not None] for _, cells in body]
    if list(map(len, rows)) != list(range(1, len(rows) + 1)) or len({row[-1] for row in rows}) == 1:
        return True
    if first not in known and any(row[-1] < max(row) for row in rows):
        problem = f"`{header[0]}` may be a language or a label. Start this line with an empty cell instead"
        raise file_error(path, body[0][0] - 1, f"{problem} of a label, or before a language.")
    return first not in known


def _square(path: Path, header: Cells, body: list[tuple[int, Cells]], known: Set[str]) -> Iterator[_Entry]:
    columns = header[1:] if _has_corner(path, header, body, known) else header
    for line, (one, *cells) in body:
        if any(cells[len(columns) :]):
            raise file_error(path, line, f"it has more numbers than the header has languages. {_FORM}")
        yield from _entries(path, line, one, dict(zip(columns, cells, strict=False)))


def _listed(path: Path, body: list[tuple[int, Cells]]) -> Iterator[_Entry]:
    for line, cells in body:
        if len(cells) < 3 or any(cells[3:]):
            raise file_error(path, line, f"it does not have three columns. {_FORM}")
        yield from _entries(path, line, cells[0], {cells[1]: cells[2]})


def _read_entries(path: Path, encoding: str | None, known: Set[str]) -> list[_Entry]:
    rows, _ = read_cells(path, encoding, "similarity", least_columns=3)
    margin = min((next(place for place, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    rows = [(line, cells[margin:]) for line, cells in rows]
    numeric = (
        place for place, (_, cells) in enumerate(rows) if any(_number(c) is not None for c in cells[1:3])
    )
    start = next(numeric, None)
    if start is None:
        raise file_error(path, None, f"it has no row with a number. {_FORM}")
    for line, cells in rows[:start]:
        if any(cell.casefold() in ("distance", "dist", "dissimilarity") for cell in cells):
            raise file_error(path, line, f"it holds distances. {_DISTANCES}")
    for place, (_, header) in enumerate(rows[:start]):
        if len({*map(str.casefold, header)} & {cells[0].casefold() for _, cells in rows[place + 1 :]}) > 2:
            return list(_square(path, header, rows[place + 1 :], known))
    # A row of two languages is data, even where its number is mistyped.
    mistyped = [row for row in rows[:start] if len({*map(str.casefold, row[1][:2])} & known) == 2]
    return list(_listed(path, mistyped + rows[start:]))


def _require_plain_numbers(path: Path, entries: list[_Entry]) -> None:
    """Beside 950, and no other decimals, 1,200 is as likely to be the greater."""
    marked = [entry for entry in entries if not entry.written.isdecimal()]
    whole = max((entry.value for entry in entries if entry.written.isdecimal()), default=0)
    if marked and whole >= 100 and all(_THOUSANDS.fullmatch(entry.written) for entry in marked):
        problem = f"`{marked[0].written}` may have a thousands mark or a decimal one."
        raise file_error(path, marked[0].line, f"{problem} Leave that out, or add a last 0 to the decimals.")


def _code(path: Path, line: int, name: str, codes: Mapping[str, str]) -> str:
    fitting = codes.get(name.casefold().replace("_", "-"), "").split()
    if len(fitting) > 1:
        raise file_error(path, line, f"`{name}` may be {' or '.join(fitting)}. Write the code that is meant.")
    return "".join(fitting)


def read_similarities(
    path: Path, encoding: str | None, codes: Mapping[str, str]
) -> dict[tuple[str, str], float]:
    """By sorted pair of codes.

    `codes` maps each case-folded name of a study's language to its code, or to several with spaces
    between. Other names are passed over.
    """
    entries = _read_entries(path, encoding, codes.keys())
    _require_plain_numbers(path, entries)
    least = min((entry.value for entry in entries if not _is_diagonal(entry)), default=-math.inf)
    found: dict[tuple[str, str], _Entry] = {}
    for entry in entries:
        if _is_diagonal(entry) and entry.value < least:
            raise file_error(path, entry.line, f"{entry.one} is least like itself. {_DISTANCES}")
        one, other = sorted(_code(path, entry.line, name, codes) for name in entry[1:3])
        if one and one != other and (first := found.setdefault((one, other), entry)).value != entry.value:
            problem = f"{entry.one} and {entry.other} have another value on line {first.line}. Keep one."
            raise file_error(path, entry.line, problem)
    return {pair: entry.value for pair, entry in found.items()}
