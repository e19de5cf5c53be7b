"""Streams a user's file of sentences: its lines, or one column or JSON field of each."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from isogloss.data.files.columns import read_columns
from isogloss.data.files.headers import Column
from isogloss.data.files.rows import is_comment
from isogloss.data.files.text import config_hint, line_blocks
from isogloss.errors import file_error

_JSON = re.compile(r"""\[?\s*\{\s*["'][^"']+["']\s*:|"[\w-]+"\s*:\s*".*",?$|\["[^"]*", ?".*\],?$""")
_NUMBERED = re.compile(r'"?\d+"?[,;|]\s?["\'«„“]?[^\W\d_]')


def _field(path: Path, number: int, line: str, name: Column) -> str:
    try:
        texts = {key: text for key, text in json.loads(line).items() if isinstance(text, str | None)}
    except (ValueError, RecursionError, AttributeError):
        raise file_error(path, number, "it is not one JSON object. Put one on each line.") from None
    if name not in texts:
        raise file_error(path, number, f"it has no field `{name}` of text. Name one of: {', '.join(texts)}.")
    return (texts[name] or "").encode(errors="ignore").decode().replace("\t", " ")  # drops lone surrogates


def text_blocks(path: Path, encoding: str | None, column: Column | None, role: str) -> Iterator[list[str]]:
    """Return a few megabytes of text at a time. Without a `column`, that is each line with all its cells."""
    blocks = line_blocks(path, encoding, role)
    blocks = chain([first := next(blocks, [])], blocks)
    head = {n: line.strip() for n, line in enumerate(first[:200], start=1) if not is_comment(line, role)}
    braced, numbered = ([n for n, line in head.items() if sign.match(line)] for sign in (_JSON, _NUMBERED))
    is_json = len(braced) > 0.2 * len(head) or (braced and braced[0] == min(head))
    # Refuse these, or the braces and row numbers would be measured as text of the language.
    if is_json and not isinstance(column, str):
        problem = "it holds JSON. Save one sentence a line or, for JSON lines, name their field in the config"
        raise file_error(path, braced[0], f"{problem}: {config_hint('columns', role, 'text')}.")
    if column is None and len(numbered) > 0.7 * len(head):
        problem = "it has a column of numbers before its sentences. Name the column to read in the config"
        raise file_error(path, numbered[0], f"{problem}: {config_hint('columns', role, 2)}.")
    if column is None:
        return blocks
    if is_json:
        lines = enumerate(chain.from_iterable(blocks), start=1)
        texts = (_field(path, n, line, column) for n, line in lines if not is_comment(line, role))
    else:
        texts = (text for _, cells in read_columns(path, encoding, role, [column]) for text in cells)
    return iter(lambda: list(islice(texts, 20_000)), [])
