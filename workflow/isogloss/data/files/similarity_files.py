"""Reads similarities between languages, from three columns or from a square table."""

import math
import re
from collections.abc import Iterator, Mapping, Set
from pathlib import Path

from isogloss.data.files.headers import Row
from isogloss.data.files.rows import read_rows
from isogloss.errors import file_error

_MISSING = re.compile(r"[-–—?.]*|#?n/?a|nan|null|none", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DISTANCES = "Give similarities, higher for closer languages: 1 − distance will do."
_FORM = "Put two languages and a number on each line, with tabs between, or give a square table."


def _number(cell: str) -> float | None:
    try:
        value = float(cell.removesuffix("%").replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value / (100 if cell.endswith("%") else 1) if math.isfinite(value) else None


def _has_corner(path: Path, header: Row, body: list[Row], known: Set[str]) -> bool:
    """Return whether a square's header starts with a corner cell. R writes none, and pandas a label."""
    first, *others = map(str.casefold, header[1])
    if not first or first in others or first in {cells[0].casefold() for _, cells in body}:
        return not first or first in others
    # A lower triangle with no diagonal and no corner has the same shape as one with both.
    rows = [[value for value in map(_number, cells[1:]) if value is not None] for _, cells in body]
    if list(map(len, rows)) != list(range(1, len(rows) + 1)) or len({row[-1] for row in rows}) == 1:
        return True
    if first not in known and any(row[-1] < max(row) for row in rows):
        problem = f"`{header[1][0]}` may be a language or a label. Start this line with an empty cell instead"
        raise file_error(path, header[0], f"{problem} of a label, or before a language.")
    return first not in known


def _entries(path: Path, rows: list[Row], known: Set[str]) -> Iterator[tuple[int, str, str, str]]:
    """Yield the line, the two languages and the number as it is written, for each cell of the table."""
    start = next((at for at, (_, cells) in enumerate(rows) if {*map(_number, cells[1:3])} - {None}), None)
    if start is None:
        raise file_error(path, None, f"it has no row with a number. {_FORM}")
    for line, cells in rows[:start]:
        if {*map(str.casefold, cells)} & {"distance", "dist", "dissimilarity"}:
            raise file_error(path, line, f"it holds distances. {_DISTANCES}")
    for at, (_, header) in enumerate(rows[:start]):
        if len({*map(str.casefold, header)} & {cells[0].casefold() for _, cells in rows[at + 1 :]}) > 2:
            others = header[1:] if _has_corner(path, rows[at], rows[at + 1 :], known) else header
            for line, (one, *cells) in rows[at + 1 :]:
                if any(cells[len(others) :]):
                    raise file_error(path, line, f"it has more numbers than there are languages. {_FORM}")
                yield from ((line, one, other, cell) for other, cell in zip(others, cells, strict=False))
            return
    # A row of two languages is data, even where its number is mistyped.
    mistyped = [row for row in rows[:start] if len({*map(str.casefold, row[1][:2])} & known) == 2]
    for line, cells in mistyped + rows[start:]:
        if len(cells) < 3 or any(cells[3:]):
            raise file_error(path, line, f"it does not have three columns. {_FORM}")
        yield line, cells[0], cells[1], cells[2]


def _code(path: Path, line: int, name: str, codes: Mapping[str, str]) -> str:
    if " " in (code := codes.get(name.casefold().replace("_", "-"), "")):
        raise file_error(path, line, f"`{name}` may be {code.replace(' ', ' or ')}. Write the one you mean.")
    return code


def read_similarities(
    path: Path, encoding: str | None, codes: Mapping[str, str]
) -> dict[tuple[str, str], float]:
    """Return the similarities of the study's languages, by sorted pair of codes.

    `codes` maps each case-folded name of a language to its code, or to several with spaces between.
    """
    rows = list(read_rows(path, encoding, "similarity")[0])
    margin = min((next(at for at, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
    entries = []
    for line, one, other, cell in _entries(path, [(n, cells[margin:]) for n, cells in rows], codes.keys()):
        if (value := _number(cell)) is not None:
            entries.append((line, one, other, cell, value))
        elif not _MISSING.fullmatch(cell):
            raise file_error(path, line, f"`{cell[:40]}` is not a number. Give one, or leave the cell empty.")
    # Among whole numbers such as 950, `1,200` may mean either 1200 or 1.2.
    marked = {cell: line for line, _, _, cell, _ in entries if not cell.isdecimal()}
    has_hundreds = any(cell.isdecimal() and value >= 100 for *_, cell, value in entries)
    if marked and has_hundreds and all(map(_THOUSANDS.fullmatch, marked)):
        problem = f"`{min(marked)}` may have a thousands mark. Leave that out, or add a 0 to the decimals."
        raise file_error(path, marked[min(marked)], problem)
    least = min((value for _, a, b, _, value in entries if a.casefold() != b.casefold()), default=-math.inf)
    found: dict[tuple[str, str], tuple[float, int]] = {}
    for line, one, other, _, value in entries:
        if value < least:
            raise file_error(path, line, f"{one} is less similar to itself than to others. {_DISTANCES}")
        a, b = sorted(_code(path, line, name, codes) for name in (one, other))
        if a and a != b and (first := found.setdefault((a, b), (value, line)))[0] != value:
            raise file_error(
                path, line, f"{one} and {other} have another value on line {first[1]}. Keep one."
            )
    return {pair: value for pair, (value, _) in found.items()}
