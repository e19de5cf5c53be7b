"""The lines of a user's text that may be sentences: all of them, or one column or JSON field of each."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from isogloss.data.files.rows import HEADER_WITHIN, Column, missing_header, places_in
from isogloss.data.files.text import clean, is_spreadsheet, line_blocks, read_sheet
from isogloss.errors import file_error

COMMENT = re.compile(r"#(\s|#|$)")  # but not a hashtag
_JSON = re.compile(r"""\[?\s*\{\s*["'][^"']+["']\s*:|"[\w-]+"\s*:\s*".*",?$|\["[^"]*", ?".*\],?$""")
_NUMBERED = re.compile(r'"?\d+"?[,;|]\s?["\'«„“]?[^\W\d_]')
_SEPARATORS = "\t;|,"
_SAMPLED_LINES = 200
_ROWS_IN_BLOCK = 20_000

Rows = Iterator[tuple[int, list[str]]]  # each with its line


def _is_data(line: str) -> bool:
    return bool(line.strip()) and not COMMENT.match(line.lstrip())


def _share(pattern: re.Pattern[str], lines: list[str]) -> float:
    return sum(bool(pattern.match(line.strip())) for line in lines) / max(1, len(lines))


def _columns_key(role: str, column: Column) -> str:
    return f"`columns: {{{role}: {column}}}`" if role == "contexts" else f"`columns: {column}`"


def _require_plain(path: Path, head: list[str], role: str) -> None:
    """A sentence with its braces or its row number would be measured as text of the language."""
    lines = list(filter(_is_data, head))
    if _share(_JSON, lines) > 0.2 or any(line.lstrip().startswith(('{"', '[{"')) for line in lines[:1]):
        raise file_error(
            path,
            next(n for n, line in enumerate(head, start=1) if _JSON.match(line.strip()) or '{"' in line),
            "it holds JSON lines or other JSON, not plain sentences. Save one sentence a line or, if each "
            "line is one object, name its field beside the file in the config: "
            f"{_columns_key(role, 'text')}.",
        )
    if _share(_NUMBERED, lines) > 0.7:
        raise file_error(
            path,
            next(n for n, line in enumerate(head, start=1) if _NUMBERED.match(line.strip())),
            "it has a column of numbers before its sentences. Name the column to read beside the file in "
            f"the config, by its header or its number: {_columns_key(role, 2)}.",
        )


def _fields(path: Path, lines: Iterable[str], name: Column) -> Iterator[str]:
    for number, line in enumerate(lines, start=1):
        if not _is_data(line):
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise file_error(path, number, "it is not one JSON object. JSON lines have one on each line.")
        if not isinstance(record.get(name, 0), str | None):
            texts = ", ".join(key for key, value in record.items() if isinstance(value, str)) or "none"
            problem = f"it has no field `{name}` of text. Give `columns:` one of those that it has: {texts}."
            raise file_error(path, number, problem)
        # Half of an escaped emoji cannot be written as UTF-8.
        yield (record[name] or "").encode(errors="ignore").decode()


def _rows(path: Path, lines: Iterable[str], separator: str) -> Rows:
    if separator == "\t":  # here a quotation mark is as a rule the sentence's own
        yield from enumerate((line.split("\t") for line in lines), start=1)
        return
    ended = (f"{line}\n" if _is_data(line) else "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader)
    except csv.Error:
        problem = "a quotation mark is out of place. Save the table from a spreadsheet, or put tabs in it."
        raise file_error(path, reader.line_num, problem) from None


def _separator(head: list[str], column: Column) -> str:
    """The one that shows the column's header, or else the first that gives most lines the same width."""
    lines = list(filter(_is_data, head))
    for mark in _SEPARATORS:
        rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in lines]
        if isinstance(column, str):
            if any(len(cells) > 1 and places_in(cells, [column]) for cells in rows[:HEADER_WITHIN]):
                return mark
        elif any(width > 1 and n > 0.7 * len(rows) for width, n in Counter(map(len, rows)).items()):
            return mark
    return "\t"


def _heads_numbers(first: list[str], others: list[list[str]]) -> bool:
    """Whether a row has a label above a column of numbers, and so is a header."""
    columns = zip(first, *others, strict=False) if others else ()
    return any(
        not top.strip().isdecimal() and all(n.strip().isdecimal() for n in rest) for top, *rest in columns
    )


def _cells(path: Path, rows: Rows, column: Column, may_shift: bool) -> Iterator[str]:
    """With `may_shift`, a sentence's own comma would move the columns, so no row may be too wide."""
    head = [row for row in islice(rows, _SAMPLED_LINES) if any(row[1])]
    if isinstance(column, str):
        at = next((at for at, row in enumerate(head[:HEADER_WITHIN]) if places_in(row[1], [column])), None)
        if at is None:
            raise missing_header(path, [column], head)
        place, width, head = places_in(head[at][1], [column])[0], len(head[at][1]), head[at + 1 :]
    else:
        widths = Counter(len(cells) for _, cells in head)
        place, width = column - 1, max(widths, key=widths.__getitem__, default=0)
        if column > max(widths, default=0):
            problem = f"no column {column} was found. Put tabs between its columns, or change `columns:`."
            raise file_error(path, None, problem)
        head = [row for row in head if not COMMENT.match(row[1][0])]
        if head and _heads_numbers(head[0][1], [cells for _, cells in head[1:]]):
            del head[0]
    for number, cells in chain(head, rows):
        if may_shift and any(cells[width:]):
            problem = f"it has more than {width} columns. Put the sentence in quotation marks, or use tabs."
            raise file_error(path, number, problem)
        if place < len(cells) and not COMMENT.match(cells[0]):
            yield cells[place]


def _in_blocks(cells: Iterator[str]) -> Iterator[list[str]]:
    while block := [cell.replace("\t", " ") for cell in islice(cells, _ROWS_IN_BLOCK)]:
        yield block


def sentence_blocks(
    path: Path, encoding: str | None, column: Column | None, role: str = "contexts"
) -> Iterator[list[str]]:
    """A few megabytes at a time. Without a `column`, every line is there, with tabs between its cells."""
    if is_spreadsheet(path):
        sheet = [list(map(clean, row)) for row in read_sheet(path)]
        if column is None:
            yield ["\t".join(row) for row in sheet]
        else:
            yield from _in_blocks(_cells(path, enumerate(sheet, start=1), column, may_shift=False))
        return
    blocks = line_blocks(path, encoding, role)
    first = next(blocks)
    head, blocks = first[:_SAMPLED_LINES], chain([first], blocks)
    if column is None:
        _require_plain(path, head, role)
        yield from blocks
    elif next(filter(_is_data, head), "").lstrip().startswith(("{", "[")):
        yield from _in_blocks(_fields(path, chain.from_iterable(blocks), column))
    else:
        separator = _separator(head, column)
        rows = _rows(path, chain.from_iterable(blocks), separator)
        yield from _in_blocks(_cells(path, rows, column, may_shift=separator != "\t"))
