"""The rows of cells in a user's table, whatever parts them, and the columns that a header names."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from isogloss.data.files.cells import without_html
from isogloss.data.files.text import clean, is_spreadsheet, read_lines, read_sheet
from isogloss.errors import UserError, file_error

SEPARATORS = {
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
SAMPLED_LINES = 2000
HEADER_WITHIN = 10
_LINES_IN_CELL = 20
_DECLARES_HTML = "#html:true"  # in Anki's exports

Cells = list[str]
Rows = list[tuple[int, Cells]]  # each with its line
Column = int | str  # its number from 1, or its header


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


def filled(cells: Cells) -> Cells:
    return [cell for cell in cells if cell]


def _choose_separator(lines: list[str], least_columns: int) -> str:
    """Tabs before punctuation before spaces. `dog,gos;ca` is split at the mark that comes first."""
    sample = lines[:SAMPLED_LINES]
    split = {
        mark: sum(len(filled(_split(line, mark))) >= least_columns for line in sample) for mark in SEPARATORS
    }
    most = max(split.values())
    likely = [mark for mark, count in split.items() if count > 0.7 * most or count == most]
    if likely[0].isspace():
        return likely[0]
    marks = (mark for mark in likely if not mark.isspace())
    return max(marks, key=lambda mark: (split[mark], -sum(line.find(mark) for line in sample)))


def _with_broken_cells_joined(lines: list[tuple[int, str]], separator: str) -> Iterator[tuple[int, str]]:
    """A spreadsheet quotes a cell that holds a line break. A quotation mark that nothing closes is a word."""
    mark = re.escape(separator)
    opens, closes = (
        re.compile(f'(^|{mark})"[^"{mark}]([^"]|"")*$'),
        re.compile(f'([^"]|"")*(?<!{mark})"({mark}|$)'),
    )
    end = 0
    for place, (number, line) in enumerate(lines):
        if place < end:
            continue
        end = place + 1
        while line.count('"') % 2 and opens.search(line) and separator in "\t,;":
            following = [text for _, text in lines[end : end + _LINES_IN_CELL]]
            last = next((n for n, text in enumerate(following) if text.replace('""', "").count('"')), None)
            if last is None or not closes.match(following[last]):
                break
            line, end = " ".join([line, *following[: last + 1]]), end + last + 1
        yield number, line


def places_in(header: Cells, columns: Sequence[Column]) -> list[int]:
    """Where the columns are, from 0, or nothing if this row does not name them all."""
    labels = [clean(cell).removeprefix("#columns:").strip('#" ').casefold() for cell in header]
    wanted = [column if isinstance(column, int) else clean(column).casefold() for column in columns]
    if any(isinstance(column, str) and column not in labels for column in wanted):
        return []
    return [column - 1 if isinstance(column, int) else labels.index(column) for column in wanted]


def missing_header(path: Path, columns: Sequence[Column], rows: Rows) -> UserError:
    if not rows:
        return file_error(path, None, "it is empty.")
    names = " and ".join(f"`{column}`" for column in columns if isinstance(column, str))
    line, cells = max(rows[:HEADER_WITHIN], key=lambda row: len(filled(row[1])))
    return file_error(
        path,
        line,
        f"`columns:` asks for {names}, but no header has that. This line has {' | '.join(cells)[:80]}. "
        "Spell the columns as the header does, or give their numbers from 1.",
    )


def _named_row(lines: list[tuple[int, str]], columns: Sequence[Column]) -> tuple[int, str] | None:
    """The line of the header that `columns` names, and the separator that shows it."""
    if all(isinstance(column, int) for column in columns):
        return None
    tried = ((n, mark, _split(line, mark)) for n, line in lines[: 3 * HEADER_WITHIN] for mark in SEPARATORS)
    return next(((n, mark) for n, mark, cells in tried if cells[1:] and places_in(cells, columns)), None)


def read_cells(
    path: Path, encoding: str | None, role: str, least_columns: int = 2, columns: Sequence[Column] = ()
) -> tuple[Rows, str | None]:
    """The rows that hold data, each with its line, and the separator that was found.

    A header that `columns` names is among them, even where it starts like a comment, with `#`.
    """
    if is_spreadsheet(path):
        rows = [(number, [clean(cell) for cell in row]) for number, row in enumerate(read_sheet(path), 1)]
        is_named = any(isinstance(column, str) for column in columns)
        header = next((n for n, cells in rows[:HEADER_WITHIN] if is_named and places_in(cells, columns)), 0)
        separator = None
    else:
        numbered = list(enumerate(read_lines(path, encoding, role), start=1))
        header, separator = _named_row(numbered, columns) or (0, None)
        lines = [(n, line) for n, line in numbered if n == header or not _NOT_DATA.match(line)]
        separator = separator or _choose_separator([line for _, line in lines], least_columns)
        rows = [
            (number, _split(line, separator)) for number, line in _with_broken_cells_joined(lines, separator)
        ]
        if any(clean(line).startswith(_DECLARES_HTML) for _, line in numbered[:HEADER_WITHIN]):
            rows = [(number, [clean(without_html(cell)) for cell in cells]) for number, cells in rows]
    return [
        (n, cells) for n, cells in rows if n == header or (any(cells) and filled(cells)[0][0] != "#")
    ], separator
