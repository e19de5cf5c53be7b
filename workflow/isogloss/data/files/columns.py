"""Reads the chosen columns of a user's table: the two of a word list, or the one of its sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import mode

from isogloss.data.files import headers
from isogloss.data.files.headers import NO_LABELS, Column, Labels, Row, places_in
from isogloss.data.files.rows import SAMPLED_LINES, SEPARATORS, read_rows
from isogloss.errors import file_error

# What people or formulas leave in a cell that has no word.
_NO_WORD = re.compile(r"[-–—?.…]*|#?n/a|#[a-z/0]+[!?]|loading\.\.\.", re.IGNORECASE)
_NO_ROW = "it has no row of two words. Put two on each line, with a tab between."
_QUOTE_IT = "Put quotation marks around a cell that holds the separator, or tabs between the columns."


def read_columns(
    path: Path,
    encoding: str | None,
    role: str,
    columns: Sequence[Column],
    labels: Labels = NO_LABELS,
    spelt: str | None = None,
) -> Iterator[Row]:
    """Yield each row's cells in `columns`, or else in a word list's two columns.

    Title and header rows yield no cells. `spelt` is how the config writes the columns, if not as a list, and
    is used in error messages.
    """
    rows, separator = read_rows(path, encoding, role, columns, labels)
    head = list(islice(rows, SAMPLED_LINES))
    at, widths = headers.find_header(head, columns, labels), [len(cells) for _, cells in head] or [0]
    header = [] if at is None else head[at][1]
    if columns:
        places = places_in(header, columns)
        if len(set(places)) < len(columns) or max(places) >= max(widths):
            line, cells = max(head[:10], key=lambda row: len(row[1]), default=(1, ["(empty)"]))
            spelt = spelt or f"[{', '.join(map(str, columns))}]"
            problem = f"`columns: {spelt}` does not fit `{' | '.join(cells)[:80]}`."
            raise file_error(path, line, f"{problem} Spell them as the header does, or count them from 1.")
        start = next(n for n, width in enumerate(widths) if width > max(places))
        # A comma or a space inside a cell would shift the later columns. Cells never contain tabs.
        allowed = [] if separator == "\t" else [*range(len(header) or max(mode(widths), max(places) + 1))]
    elif at is not None:
        places = headers.labelled_places(path, head[at], head[at + 1 :], labels)
        allowed = [place for place, cell in enumerate(header) if cell or place < max(places)]
    else:
        is_pair = [len(cells) == 2 if separator == " " else sum(map(bool, cells)) > 1 for _, cells in head]
        if not any(is_pair):
            raise file_error(path, None, _NO_ROW)
        start = is_pair.index(True)
        allowed = places = [place for place, cell in enumerate(head[start][1]) if cell][:2]
    start = start if at is None else at + 1
    yield from ((line, []) for line, _ in head[:start])
    for line, cells in chain(head[start:], rows):
        if len(cells) == 1 < len(places) and " " in cells[0]:
            problem = f"`{cells[0][:60]}` is one column. Put {SEPARATORS[separator]} between the two."
            raise file_error(path, line, problem)
        if allowed and any(cell and place not in allowed for place, cell in enumerate(cells)):
            problem = f"it has more than {len(allowed)} columns ({' | '.join(filter(None, cells))[:60]})."
            raise file_error(path, line, f"{problem} {_QUOTE_IT if columns else headers.NAME_THEM}")
        yield line, [cells[place] if place < len(cells) else "" for place in places]


def read_pairs(
    path: Path, encoding: str | None, role: str, columns: Sequence[Column] | None, labels: Labels
) -> tuple[list[Row], list[str]]:
    """Return the rows of a word list that have both their words, and notes on what was passed over."""
    rows = list(read_columns(path, encoding, role, columns or (), labels))
    data = [row for row in rows if row[1]]
    if not (pairs := [row for row in data if not any(map(_NO_WORD.fullmatch, row[1]))]):
        raise file_error(path, None, _NO_ROW)
    notes = [f"{path}: read from line {data[0][0]}; what is above is a title or header."] * (data != rows)
    if lacking := [line for line, cells in data if any(map(_NO_WORD.fullmatch, cells))]:
        notes.append(f"{path}: {len(lacking)} rows lack a word and are left out (first: line {lacking[0]}).")
    return pairs, notes
