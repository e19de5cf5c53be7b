"""Two columns of words from a file as people save or type it."""

import csv
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from isogloss.data.files.text import clean, is_spreadsheet, read_lines, read_sheet
from isogloss.errors import file_error

_SEPARATORS = {
    "\t": "a tab",
    ";": "a semicolon",
    ",": "a comma",
    "|": "a bar",
    ":": "a colon",
    " = ": "an equals sign",
    " - ": "a dash",
    "  ": "spaces",
    " ": "a space",
}
_NOT_DATA = re.compile(r"""\s*("?#|"?sep=.?"?\s*$|[-=|:+\s]*$)""")  # comments, Excel's hint, rules, blanks
_SAMPLED_LINES = 2000
_HEADER_WITHIN = 10
_NEUTRAL_LABELS = {"word", "words", "term", "lemma", "column", "col", "field"}
_FIRST_LABELS = {"source", "src", "original"}
_SECOND_LABELS = {"target", "tgt", "trg", "translation", "translations"}
_HEADERS_IN_THIS_ORDER = (["a", "b"], ["from", "to"], ["first", "second"])  # the other way, they are words
_NO_WORD = re.compile(
    r"[-–—?.…]*|#?n/a|#[a-z/0]+[!?]|loading\.\.\.", re.IGNORECASE
)  # left by people or formulas

Cells = list[str]


class Entry(NamedTuple):
    line: int
    first: str
    second: str


@dataclass(frozen=True)
class Columns:
    entries: list[Entry]
    notes: list[str]  # what was passed over


def _split(line: str, separator: str) -> Cells:
    if separator.isspace() and separator != "\t":
        cells = re.split(rf"\s{{{len(separator)},}}", line.strip())
    else:
        cells = line.split(separator)
        if '"' in line and len(separator) == 1:
            try:
                quoted = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:  # a lone quotation mark is a word
                quoted = []
            cells = quoted if len(quoted) > 1 or line.count('"') > 2 else cells
    return [clean(cell) for cell in cells]


def _filled(cells: Cells) -> Cells:
    return [cell for cell in cells if cell]


def _choose_separator(lines: list[str], least_columns: int) -> str:
    """Tabs before punctuation before spaces. `dog,gos;ca` is split at the mark that comes first."""
    sample = lines[:_SAMPLED_LINES]
    split = {
        mark: sum(len(_filled(_split(line, mark))) >= least_columns for line in sample)
        for mark in _SEPARATORS
    }
    most = max(split.values())
    likely = [mark for mark, count in split.items() if count > 0.7 * most or count == most]
    if likely[0].isspace():
        return likely[0]
    marks = (mark for mark in likely if not mark.isspace())
    return max(marks, key=lambda mark: (split[mark], -sum(line.find(mark) for line in sample)))


def read_cells(
    path: Path, encoding: str | None, role: str, least_columns: int = 2
) -> tuple[list[tuple[int, Cells]], str | None]:
    """The rows that hold data, each with its line, and the separator that was found."""
    if is_spreadsheet(path):
        separator = None
        rows = [(number, [clean(cell) for cell in row]) for number, row in enumerate(read_sheet(path), 1)]
    else:
        numbered = enumerate(read_lines(path, encoding, role), start=1)
        lines = [(number, line) for number, line in numbered if not _NOT_DATA.match(line)]
        separator = _choose_separator([line for _, line in lines], least_columns)
        rows = [(number, _split(line, separator)) for number, line in lines]
    return [
        (n, cells) for n, cells in rows if any(cells) and not _filled(cells)[0].startswith("#")
    ], separator


def _label_test(specific: Collection[str]) -> Callable[[str], bool]:
    """Whether a cell is a column's name, such as `English`, `source_word` or `word 1`."""

    def is_label(cell: str) -> bool:
        words = set(re.findall(r"[^\W\d_]+", cell.casefold()))
        return cell.casefold() in specific or (bool(words) and words <= {*specific, *_NEUTRAL_LABELS})

    return is_label


def _is_title(cells: Cells, header: Cells) -> bool:
    return len(_filled(cells)) != len(_filled(header)) or bool(re.search(r"[:\d]", "".join(cells)))


def _find_header(
    rows: list[tuple[int, Cells]], names: tuple[Collection[str], Collection[str]]
) -> tuple[int, int, int] | None:
    """The header's place among the rows, and the two columns that it names."""
    tests = _label_test({*names[0], *_FIRST_LABELS}), _label_test({*names[1], *_SECOND_LABELS})
    if rows and [cell.casefold() for cell in rows[0][1]] in _HEADERS_IN_THIS_ORDER:
        return 0, 0, 1
    for place, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
        firsts, seconds = ([index for index, cell in enumerate(cells) if test(cell)] for test in tests)
        for first, second in ((first, second) for first in firsts for second in seconds if first != second):
            # Below rows that could be data, `male, female` is data too; `English, Catalan` is still a header.
            by_language = names[0] != names[1] and cells[first].casefold() in names[0]
            if by_language or all(_is_title(above, cells) for _, above in rows[:place]):
                return place, first, second
    return None


def _body_start(rows: list[tuple[int, Cells]], separator: str | None) -> int:
    """Past the titles of a file with no header."""
    fits = (len(cells) == 2 if separator == " " else len(_filled(cells)) > 1 for _, cells in rows)
    return next((place for place, fit in enumerate(fits) if fit), len(rows))


def read_columns(
    path: Path, encoding: str | None, role: str, names: tuple[Collection[str], Collection[str]]
) -> Columns:
    """`names` holds, case-folded, what a header might call the first column and the second."""
    rows, separator = read_cells(path, encoding, role)
    header = _find_header(rows, names)
    start = header[0] + 1 if header else _body_start(rows, separator)
    if start == len(rows):
        raise file_error(path, None, "it has no row of two words. Put two on each line, with a tab between.")
    if header:
        first, second = header[1:]
        named = {index for index, cell in enumerate(rows[header[0]][1]) if cell or index < max(first, second)}
    else:
        first, second = [index for index, cell in enumerate(rows[start][1]) if cell][:2]
        named = {first, second}
    between = _SEPARATORS.get(separator or "", "a cell border")
    entries, incomplete = [], []
    for number, cells in rows[start:]:
        if len(cells) == 1 and " " in cells[0] and separator:
            raise file_error(path, number, f"`{cells[0][:60]}` is one column. Put {between} between the two.")
        if any(cell and index not in named for index, cell in enumerate(cells)):
            raise file_error(
                path,
                number,
                f"it has more than two columns ({' | '.join(_filled(cells))[:60]}). Put a tab between two "
                "columns and `/` between alternatives, or name the columns to read in a header.",
            )
        padded = cells + [""] * max(first, second)
        if not (_NO_WORD.fullmatch(padded[first]) or _NO_WORD.fullmatch(padded[second])):
            entries.append(Entry(number, padded[first], padded[second]))
        else:
            incomplete.append(number)
    if not entries:
        raise file_error(path, None, "it has no row of two words. Fill in both columns.")
    notes = [f"{path}: read from line {rows[start][0]}; what is above is a title or header."] if start else []
    if first > second:
        notes.append(f"{path}: its header puts the first column after the second, and it is read so.")
    if incomplete:
        notes.append(
            f"{path}: {len(incomplete)} rows lack a word and are left out (first: line {incomplete[0]})."
        )
    return Columns(entries, notes)
