"""Splits a user's table into rows of cells, and refuses it if the separator is ambiguous."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from statistics import mode

from isogloss.data.files.cells import without_html
from isogloss.data.files.headers import HEADER_WITHIN, NO_LABELS, Column, Labels, Row, best_pairs, places_in
from isogloss.data.files.text import MOST_ROWS, TOO_LARGE, clean, line_blocks
from isogloss.errors import file_error

SAMPLED_LINES = 2000
SENTENCE_ROLES = ("contexts", "questions")
LABELLED = "labelled"  # the role of a table of sentences with their labels
_MARKS = {"\t": "a tab", ";": "a semicolon", "|": "a bar", ",": "a comma"}
_SPACES = {"  ": "spaces", " ": "a space"}
SEPARATORS = _MARKS | {":": "a colon", " = ": "an equals sign", " - ": "a dash"} | _SPACES
_NO_CELLS = re.compile(r'\s*"?sep=.?"?\s*|[-=|:+\s]*')  # Excel's hint, a ruled line, or nothing


def is_comment(text: str, role: str) -> bool:
    """Return whether a line is a comment or blank. A sentence may start with a hashtag."""
    if role == LABELLED:  # a row with a label is data, however it starts
        return bool(re.fullmatch(r"(#[^\t,;|]*)?", text.strip()))
    return bool(re.match(r"#(\s|#|$)|$" if role in SENTENCE_ROLES else '"?#|$', text.lstrip()))


def _split(line: str, mark: str) -> list[str]:
    return re.split(rf"\s{{{len(mark)},}}", line.strip()) if mark in _SPACES else line.split(mark)


def _possible_separators(lines: list[str], role: str, least: int) -> list[str]:
    """Return the separators that give most of the lines `least` cells or more, in order of precedence."""
    if role in SENTENCE_ROLES:  # sentences contain commas, but not the same number on each line
        marks = {mark: [line.count(mark) for line in lines] or [0] for mark in _MARKS}
        return [mark for mark, n in marks.items() if mode(n) and n.count(mode(n)) > 0.7 * len(n)]
    counts = {m: sum(sum(map(bool, _split(line, m))) >= least for line in lines) for m in SEPARATORS}
    if sum(" " in line and line == line.strip("\t;,") for line in lines) <= len(lines) / 2:
        counts[" "] = 0  # a few phrases in one column do not make a table
    return [mark for mark, count in counts.items() if count > 0.7 * max(counts.values())]


def _separator(path: Path, head: list[str], role: str, columns: Sequence[Column], labels: Labels) -> str:
    """Return the one separator that makes a table of a file's first lines, or name the two that do."""

    def shows_header(mark: str) -> bool:
        rows = (list(map(clean, _split(line, mark))) for line in head[:HEADER_WITHIN])
        return any(places_in(x, columns) if named else best_pairs(x, labels) for x in rows if x[1:])

    if named := any(isinstance(column, str) for column in columns):
        return next(filter(shows_header, _MARKS if role in SENTENCE_ROLES else SEPARATORS), "\t")
    data = [line for line in head if not (_NO_CELLS.fullmatch(line) or is_comment(line, role))]
    # Ignore quoted text, and the spaces around another mark, since neither can be a separator.
    lines = [re.sub(r"(?<! ) *( [=-] |[,;|:]) *", r"\1", re.sub('"[^"]+"?', "_", line)) for line in data]
    least = 3 if role == "similarity" else max([2, *map(int, columns)])
    possible = _possible_separators(lines, role, least) or ["\t"]
    rivals = [mark for mark in possible if mark != " "]
    if possible[0] == "\t" or len(rivals) < 2 or role == "similarity":  # there, a second mark is decimal
        return possible[0]
    # Ignore titles, and tolerate one odd line, which may be a word without its translation.
    body = list(dropwhile(lambda line: not all(_split(line, mark)[1:] for mark in rivals), lines)) or lines
    widths = {mark: [len(_split(line, mark)) for line in body] for mark in rivals}
    uneven = {mark: len(each) - each.count(mode(each)) for mark, each in widths.items()}
    rivals = [mark for mark in rivals if uneven[mark] < min(uneven.values()) + 2]
    rivals = list(filter(shows_header, rivals)) or rivals
    first, *others = sorted(rivals, key=lambda mark: len(_split(body[0], mark)[0]))
    if not others or first not in _MARKS:  # in `dog: Hund, Köter`, only the comma can separate synonyms
        return first
    line = data[lines.index(body[0])]
    marks = f"either {SEPARATORS[first]} or {SEPARATORS[others[0]]}"
    problem = f"{marks} may separate the columns of `{line[:60]}`."
    raise file_error(path, head.index(line) + 1, f"{problem} Use tabs, or a header and `columns:`.")


def _rows(path: Path, lines: Iterator[str], separator: str, role: str, has_quoting: bool) -> Iterator[Row]:
    numbered = enumerate(lines, start=1)
    for number, line in numbered:
        cells = _split(line, separator)
        is_word = line.count('"') == 1 and '"' in map(clean, cells)  # a cell that is one quotation mark
        if has_quoting and '"' in line and not is_word and not is_comment(line, role):
            # The reader takes further lines only while a quoted cell is open.
            record = (f"{text.rstrip(' ')}\n" for _, text in chain([(number, line)], numbered))
            reader = csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except csv.Error:
                if separator != "\t" or reader.line_num > 1:
                    problem = "a quotation mark is out of place. Remove it, or save the table as .xlsx."
                    raise file_error(path, number, problem) from None
        if not _NO_CELLS.fullmatch(line):
            yield number, list(map(clean, cells))


def read_rows(
    path: Path, encoding: str | None, role: str, columns: Sequence[Column] = (), labels: Labels = NO_LABELS
) -> tuple[Iterator[Row], str]:
    """Return a table's rows that are neither empty nor comments, and its separator."""
    is_sheet, is_text = path.suffix.lower() == ".xlsx", role in SENTENCE_ROLES
    lines: Iterator[str] = chain.from_iterable(line_blocks(path, encoding, role))
    head = list(islice(lines, SAMPLED_LINES if is_text else MOST_ROWS))  # only sentences are streamed
    if not is_text and any(lines):
        raise file_error(path, None, TOO_LARGE)
    separator = "\t" if is_sheet else _separator(path, head[:SAMPLED_LINES], role, columns, labels)
    # In a tab-separated file of sentences, quotation marks belong to the sentence.
    has_quoting = separator in ";|,:" or (separator == "\t" and not is_text and not is_sheet)
    rows = _rows(path, chain(head, lines), separator, role, has_quoting)
    if not is_text and any("#html:true" in line for line in head[:HEADER_WITHIN]):  # as Anki's exports say
        rows = ((number, [clean(without_html(cell)) for cell in cells]) for number, cells in rows)
    names = [each for each in columns if isinstance(each, str)]  # their header may start like a comment
    return ((n, x) for n, x in rows if not is_comment("\t".join(x), role) or places_in(x, names)), separator
