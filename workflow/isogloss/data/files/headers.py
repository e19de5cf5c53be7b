"""Finds the header of a user's table, and the columns that it names."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import permutations, zip_longest
from pathlib import Path
from typing import NamedTuple

from isogloss.data.files.text import clean
from isogloss.errors import UserError, file_error
from isogloss.languages import standard_code

HEADER_WITHIN = 30
NAME_THEM = "Name the two to read beside the file in the config, by header or by number: `columns: [2, 3]`."
_NEUTRAL = {"word", "words", "term", "lemma", "column", "col", "field"}
_USUAL = {"source", "src", "original"}, {"target", "tgt", "trg", "translation", "translations"}
_IN_THIS_ORDER = ["a", "b"], ["from", "to"], ["first", "second"]  # the other way round, they are words
_REMARKS = re.compile(r"\b(note|comment|example|sentence|tag|pos|class|type|category|gender|level)s?\b", re.I)
_NUMBER = re.compile(r"(?=.*\d)(\w+ )?[!-~]+")  # or an id, such as w001
_EXACT, _LOOSE, _NUMERIC = 4, 2, 1  # how well a label fits a column

Row = tuple[int, list[str]]  # a line's number, and its cells
Column = int | str  # its number from 1, or its header


class Side(NamedTuple):
    """The labels that a header may use for one of a word list's two columns, case-folded."""

    names: Collection[str] = ()  # names of its language
    wider: Collection[str] = ()  # names of the language that it is a variety of
    usual: Collection[str] = ()  # any other labels


Labels = tuple[Side, Side]
NO_LABELS = Side(), Side()


def places_in(header: list[str], columns: Sequence[Column]) -> list[int]:
    """Return the places of the user's `columns` from 0, or none if this row does not name them all."""
    cells = [cell.removeprefix("#columns:").strip('#" ').casefold() for cell in header]
    with suppress(ValueError):
        return [
            each - 1 if isinstance(each, int) else cells.index(clean(each).casefold()) for each in columns
        ]
    return []


def numeric_columns(rows: list[Row]) -> set[int]:
    """Return the places of the columns that mostly hold row numbers, ids or counts."""
    columns = (list(filter(None, column)) for column in zip_longest(*(cells for _, cells in rows)))
    return {
        at for at, cells in enumerate(columns) if len([*filter(_NUMBER.fullmatch, cells)]) > len(cells) / 2
    }


@lru_cache
def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.casefold()))


def _mentions(cell: str, side: Side) -> bool:
    return any(_words(name) <= _words(cell) for name in (*side.names, *side.wider))


def _fit(cell: str, labels: Labels, index: int) -> int:
    """Rate a cell as a column's label. For pt-BR, `pt_BR` is exact; `Portuguese` and `target` are loose."""
    side, words = labels[index], _words(cell)
    if (rest := words - {*_NEUTRAL, *_USUAL[index], *side.usual}) in map(_words, side.names):
        return _EXACT
    return _LOOSE * bool((words and not rest) or (_mentions(cell, side) and not _REMARKS.search(cell)))


def best_pairs(cells: list[str], labels: Labels, numeric: Collection[int] = ()) -> list[tuple[int, int]]:
    """Return the pairs of columns whose labels fit best.

    A column of numbers headed `id` is not Indonesian.
    """
    if [cell.casefold() for cell in cells] in _IN_THIS_ORDER:
        return [(0, 1)]
    fits = {at: fit for at, cell in enumerate(cells) if any(fit := [_fit(cell, labels, i) for i in (0, 1)])}
    fits |= {at: [min(each, _NUMERIC) for each in fits[at]] for at in fits.keys() & numeric}
    scores = {(a, b): fits[a][0] * fits[b][1] for a, b in permutations(list(fits)[:100], 2)}
    best = max(scores.values(), default=0)
    return [pair for pair, score in scores.items() if score == best > 0]


def find_header(head: list[Row], columns: Sequence[Column], labels: Labels) -> int | None:
    """Return the index of the header among a table's first rows, or None. Only titles may come before it."""
    rows, places = [cells for _, cells in head[:HEADER_WITHIN]], places_in([], columns)
    if any(isinstance(column, str) for column in columns):
        return next((at for at, cells in enumerate(rows) if places_in(cells, columns)), None)
    widths = [sum(map(bool, cells)) for cells in rows]
    for at, cells in enumerate(rows[:10]):
        chosen = [cell for place in places for cell in cells[place : place + 1] if cell] if columns else cells
        names_english = any(_fit(cell, labels, 0) == _EXACT for cell in chosen)
        titles = (widths[n] != widths[at] or re.search(r"[:\d]", "".join(rows[n])) for n in range(at))
        # Below rows that could be data, `male, female` is data too, but `English, Catalan` is a header.
        if best_pairs(chosen, labels) and (names_english or all(titles)):
            return at
        if columns and len(chosen) == len(columns) and all(width < widths[at] for width in widths[:at]):
            tops = [(n, cells[n]) for n in numeric_columns(head[at + 1 :]) if n < len(cells)]
            # pandas leaves the label of its row numbers empty.
            if names_english or any((cell or not n) and not re.search(r"\d", cell) for n, cell in tops):
                return at
    return None


def _may_be_variety(cell: str, side: Side) -> bool:
    """Return whether a column beside `Portuguese` may be the Brazilian one, as `Brasil` or `BR` may."""
    with suppress(UserError):
        return _mentions(standard_code(cell), side) or any(_words(cell) < _words(x) for x in side.names)
    return bool(cell) and not _REMARKS.search(cell)


def labelled_places(path: Path, header: Row, body: list[Row], labels: Labels) -> list[int]:
    """Return the two columns that a header's labels choose, unless another column may be meant as well."""
    (line, cells), numeric = header, numeric_columns(body)
    best, *tied = best_pairs(cells, labels, numeric)
    for index, (place, side) in enumerate(zip(best, labels, strict=True)):
        rivals = {pair[index] for pair in tied}
        if _fit(cells[place], labels, index) == _LOOSE and _mentions(cells[place], side):
            rivals |= {at for at, cell in enumerate(cells) if _may_be_variety(cell, side)} - numeric
        if rivals := rivals - {*best}:
            problem = f"both `{cells[place]}` and `{cells[min(rivals)]}` may hold the words. {NAME_THEM}"
            raise file_error(path, line, problem)
    return list(best)
