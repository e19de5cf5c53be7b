"""Two columns of words from a file as people save or type it."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from isogloss.data.files.cells import without_html
from isogloss.data.files.text import clean, is_spreadsheet, read_lines, read_sheet
from isogloss.errors import UserError, file_error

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
HEADER_WITHIN = 10
_LINES_IN_CELL = 20
_DECLARES_HTML = "#html:true"  # in Anki's exports
_NAME_THEM = "name the two to read beside the file in the config, by header or by number: `columns: [2, 3]`"
_NEUTRAL_LABELS = {"word", "words", "term", "lemma", "column", "col", "field"}
_FIRST_LABELS = {"source", "src", "original"}
_SECOND_LABELS = {"target", "tgt", "trg", "translation", "translations"}
_HEADERS_IN_THIS_ORDER = (["a", "b"], ["from", "to"], ["first", "second"])  # the other way, they are words
_NO_WORD = re.compile(
    r"[-–—?.…]*|#?n/a|#[a-z/0]+[!?]|loading\.\.\.", re.IGNORECASE
)  # left by people or formulas

Cells = list[str]
Rows = list[tuple[int, Cells]]  # each with its line
Column = int | str  # its number from 1, or its header
Names = tuple[Collection[str], Collection[str]]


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
    line, cells = max(rows[:HEADER_WITHIN], key=lambda row: len(_filled(row[1])))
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
    tried = ((n, mark, _split(line, mark)) for n, line in lines[: 3 * HEADER_WITHIN] for mark in _SEPARATORS)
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
        (n, cells) for n, cells in rows if n == header or (any(cells) and _filled(cells)[0][0] != "#")
    ], separator


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column holds row numbers, ids or counts."""
    filled = _filled(list(cells[:_SAMPLED_LINES]))
    return sum(bool(re.search(r"\d", cell)) for cell in filled) > len(filled) / 2


def _is_numeric_below(rows: Rows, place: int, index: int) -> bool:
    return is_numeric([cells[index] for _, cells in rows[place + 1 : _SAMPLED_LINES] if index < len(cells)])


def _label_test(specific: Collection[str]) -> Callable[[str], bool]:
    """Whether a cell is a column's name, such as `English`, `source_word` or `word 1`."""

    def is_label(cell: str) -> bool:
        words = set(re.findall(r"[^\W\d_]+", cell.casefold()))
        return cell.casefold() in specific or (bool(words) and words <= {*specific, *_NEUTRAL_LABELS})

    return is_label


def _is_title(cells: Cells, header: Cells) -> bool:
    return len(_filled(cells)) != len(_filled(header)) or bool(re.search(r"[:\d]", "".join(cells)))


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
    fits = (len(cells) == 2 if separator == " " else len(_filled(cells)) > 1 for _, cells in rows)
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
    between = _SEPARATORS.get(separator or "", "a cell border")
    entries, incomplete = [], []
    for number, cells in rows[start:]:
        if len(cells) == 1 and " " in cells[0] and separator:
            raise file_error(path, number, f"`{cells[0][:60]}` is one column. Put {between} between the two.")
        if any(cell and index not in named for index, cell in enumerate(cells)):
            shown = " | ".join(_filled(cells))[:60]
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
