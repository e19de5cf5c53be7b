"""A language's sentences, from any source."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from isogloss.data.contexts import cut_points
from isogloss.data.files.text import clean, is_spreadsheet, read_lines, read_sheet
from isogloss.data.public.downloads import obtain
from isogloss.data.public.sources import NTREX
from isogloss.errors import file_error

_COMMENT = re.compile(r"#(\s|#|$)")  # but not a hashtag
_QUOTED = re.compile(r'"((?:[^"]|"")*)"[,;]*')
_LEAST_SENTENCES = 4


def _unquoted(line: str) -> str:
    """Spreadsheets put quotation marks round a cell that holds a comma, and double those inside it."""
    match = _QUOTED.fullmatch(line)
    return match[1].replace('""', '"') if match else line


def read_sentences(path: Path, encoding: str | None) -> list[str]:
    """Comments, blank lines, repeats and lines of one word are not sentences, and take no number."""
    rows = (
        read_sheet(path)
        if is_spreadsheet(path)
        else [x.split("\t") for x in read_lines(path, encoding, "contexts")]
    )
    sentences: dict[str, None] = {}
    for number, row in enumerate(rows, start=1):
        cells = [cell for cell in map(clean, row) if cell]
        if not cells or _COMMENT.match(cells[0]):
            continue
        if len(cells) > 1:
            raise file_error(
                path, number, "it has more than one column. Keep only the sentences, one a line."
            )
        if cut_points(sentence := _unquoted(cells[0])):
            sentences[sentence] = None
    if len(sentences) < _LEAST_SENTENCES:
        found = f"it has {len(sentences)} sentences of two words or more"
        raise file_error(path, None, f"{found}. Give at least {_LEAST_SENTENCES}, one a line.")
    return list(sentences)


def load_sentences(settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None) -> list[str]:
    if settings["source"] == NTREX:  # every line keeps its number, which is the same in each language
        return [clean(line) for line in read_lines(obtain(settings["pin"], mirror), None, "contexts")]
    return read_sentences(inputs["file"], settings.get("encoding"))


def numbered_sentences(
    settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None
) -> Iterator[tuple[int, str]]:
    """Each with the number that its context has. Takes the settings and inputs of the `contexts` rule."""
    return ((n, text) for n, text in enumerate(load_sentences(settings, inputs, mirror), start=1) if text)
