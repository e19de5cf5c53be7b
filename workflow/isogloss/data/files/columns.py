"""Two columns of words from a file as people save or type it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from isogloss.data.files.rows import (
    HEADER_WITHIN,
    SAMPLED_LINES,
    SEPARATORS,
    Cells,
    Column,
    Rows,
    filled,
    missing_header,
    places_in,
    read_cells,
)
from isogloss.errors import file_error

_NAME_THEM = "name the two to read beside the file in the config, by header or by number: `columns: [2, 3]`"
_NEUTRAL_LABELS = {"word", "words", "term", "lemma", "column", "col", "field"}
_FIRST_LABELS = {"source", "src", "original"}
_SECOND_LABELS = {"target", "tgt", "trg", "translation", "translations"}
_HEADERS_IN_THIS_ORDER = (["a", "b"], ["from", "to"], ["first", "second"])  # the other way, they are words
# What people or formulas leave in a cell that has no word.
_NO_WORD = re.compile(r"[-–—?.…]*|#?n/a|#[a-z/0]+[!?]|loading\.\.\.", re.IGNORECASE)

Names = tuple[Collection[str], Collection[str]]


class Entry(NamedTuple):
    line: int
    first: str
    second: str


@dataclass(frozen=True)
class Columns:
    entries: list[Entry]
    notes: list[str]  # what was passed over


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column holds row numbers, ids or counts."""
    sample = filled(list(cells[:SAMPLED_LINES]))
    return sum(bool(re.search(r"\d", cell)) for cell in sample) > len(sample) / 2


def _is_numeric_below(rows: Rows, place: int, index: int) -> bool:
    return is_numeric([cells[index] for _, cells in rows[place + 1 : SAMPLED_LINES] if index < len(cells)])


def _label_test(specific: Collection[str]) -> Callable[[str], bool]:
    """Whether a cell is a column's name, such as `English`, `source_word` or `word 1`."""

    def is_label(cell: str) -> bool:
        words = set(re.findall(r"[^\W\d_]+", cell.casefold()))
        return cell.casefold() in specific or (bool(words) and words <= {*specific, *_NEUTRAL_LABELS})

    return is_label


def _is_title(cells: Cells, header: Cells) -> bool:
    return len(filled(cells)) != len(filled(header)) or bool(re.search(r"[:\d]", "".join(cells)))


def _label_tests(names: Names) -> tuple[Callable[[str], bool], Callable[[str], bool]]:
    return _label_test({*names[0], *_FIRST_LABELS}), _label_test({*names[1], *_SECOND_LABELS})


def _find_header(path: Path, rows: Rows, names: Names) -> tuple[int, int, int] | None:
    """The header's place among the rows, and the two columns that it names."""
    if rows and [cell.casefold() for cell in rows[0][1]] in _HEADERS_IN_THIS_ORDER:
        return 0, 0, 1
    for place, (line, cells) in enumerate(rows[:HEADER_WITHIN]):
        labelled = [[i for i, cell in enumerate(cells) if test(cell)] for test in _label_tests(names)]
        # `id` and `No` head row numbers, more often than Indonesian and Norwegian.
        firsts, seconds = (
            [index for index in each if not _is_numeric_below(rows, place, index)] or each
            for each in labelled
        )
        for first, second in ((first, second) for first in firsts for second in seconds if first != second):
            # Below rows that could be data, `male, female` is data too; `English, Catalan` is still a header.
            by_language = names[0] != names[1] and cells[first].casefold() in names[0]
            if not (by_language or all(_is_title(above, cells) for _, above in rows[:place])):
                continue
            rivals = [cells[i] for i in seconds if i != second and cells[i].casefold() in names[1]]
            if rivals and cells[second].casefold() in ("id", "no"):
                problem = f"both `{cells[second]}` and `{rivals[0]}` may hold the words. So {_NAME_THEM}."
                raise file_error(path, line, problem)
            return place, first, second
    return None


def _chosen_header(path: Path, rows: Rows, names: Names, columns: Sequence[Column]) -> int | None:
    """The header's place among the rows. Where both columns go by number, there may be none."""
    if any(isinstance(column, str) for column in columns):
        named = (
            place for place, (_, cells) in enumerate(rows[: 3 * HEADER_WITHIN]) if places_in(cells, columns)
        )
        if (found := next(named, None)) is None:
            raise missing_header(path, columns, rows)
        return found
    first, second = places_in([], columns)
    for place, (_, cells) in enumerate(rows[:HEADER_WITHIN]):
        one, other = ((cells[index : index + 1] or [""])[0] for index in (first, second))
        if not (one and other):
            continue
        tests = _label_tests(names)
        is_labelled = all(any(test(cell) for test in tests) for cell in (one, other))
        is_labelled |= [one.casefold(), other.casefold()] in _HEADERS_IN_THIS_ORDER
        is_labelled |= names[0] != names[1] and one.casefold() in names[0]
        over_numbers = (
            _is_numeric_below(rows, place, i) and not is_numeric([c]) for i, c in enumerate(cells)
        )
        if is_labelled or any(over_numbers):
            return place
        if not re.search(r"[:\d]", one + other):  # else it may be a title
            break
    return None


def _body_start(rows: Rows, separator: str | None) -> int:
    """Past the titles of a file with no header."""
    fits = (len(cells) == 2 if separator == " " else len(filled(cells)) > 1 for _, cells in rows)
    return next((place for place, fit in enumerate(fits) if fit), len(rows))


class _Layout(NamedTuple):
    start: int  # of the data, among the rows
    first: int
    second: int
    allowed: Collection[int]  # the columns that may hold anything


def _found_layout(path: Path, rows: Rows, separator: str | None, names: Names) -> _Layout:
    header = _find_header(path, rows, names)
    start = header[0] + 1 if header else _body_start(rows, separator)
    if start == len(rows):
        raise file_error(path, None, "it has no row of two words. Put two on each line, with a tab between.")
    if header:
        place, first, second = header
        named = {index for index, cell in enumerate(rows[place][1]) if cell or index < max(first, second)}
        return _Layout(start, first, second, named)
    first, second = [index for index, cell in enumerate(rows[start][1]) if cell][:2]
    return _Layout(start, first, second, {first, second})


def _chosen_layout(
    path: Path, rows: Rows, separator: str | None, names: Names, columns: Sequence[Column]
) -> _Layout:
    header = _chosen_header(path, rows, names, columns)
    first, second = places_in([] if header is None else rows[header][1], columns)
    widths = Counter(len(cells) for _, cells in rows)
    if first == second or max(first, second) >= max(widths, default=0):
        found = f"it has {max(widths, default=0)} columns, and `columns: {list(columns)}` does not name two"
        raise file_error(path, None, f"{found} of them. Count from 1, and put tabs between columns.")
    if header is None:
        start = next(place for place, (_, cells) in enumerate(rows) if len(cells) > max(first, second))
        width = max(widths.most_common(1)[0][0], first + 1, second + 1)
    else:
        start, width = header + 1, len(rows[header][1])
    # A comma or a space inside a cell would shift the columns after it. A tab never stands there.
    return _Layout(start, first, second, range(max(widths) if separator in ("\t", None) else width))


def read_columns(
    path: Path, encoding: str | None, role: str, names: Names, columns: Sequence[Column] | None = None
) -> Columns:
    """`names` holds, case-folded, what a header might call the first column and the second.

    `columns` is the user's own choice of the two.
    """
    least = max([2, *(column for column in columns or () if isinstance(column, int))])
    rows, separator = read_cells(path, encoding, role, least, columns or ())
    start, first, second, named = (
        _chosen_layout(path, rows, separator, names, columns)
        if columns
        else _found_layout(path, rows, separator, names)
    )
    between = SEPARATORS.get(separator or "", "a cell border")
    entries, incomplete = [], []
    for number, cells in rows[start:]:
        if len(cells) == 1 and " " in cells[0] and separator:
            raise file_error(path, number, f"`{cells[0][:60]}` is one column. Put {between} between the two.")
        if any(cell and index not in named for index, cell in enumerate(cells)):
            shown = " | ".join(filled(cells))[:60]
            raise file_error(
                path,
                number,
                f"it has more columns than the other rows ({shown}). Put `/` between alternatives."
                if columns
                else f"it has more than two columns ({shown}). Put a tab between two columns and `/` between "
                f"alternatives, or {_NAME_THEM}.",
            )
        padded = cells + [""] * max(first, second)
        if not (_NO_WORD.fullmatch(padded[first]) or _NO_WORD.fullmatch(padded[second])):
            entries.append(Entry(number, padded[first], padded[second]))
        else:
            incomplete.append(number)
    if not entries:
        raise file_error(path, None, "it has no row of two words. Fill in both columns.")
    notes = [f"{path}: read from line {rows[start][0]}; what is above is a title or header."] if start else []
    if first > second and not columns:
        notes.append(f"{path}: its header puts the first column after the second, and it is read so.")
    if incomplete:
        notes.append(
            f"{path}: {len(incomplete)} rows lack a word and are left out (first: line {incomplete[0]})."
        )
    return Columns(entries, notes)
