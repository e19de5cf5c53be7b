"""A language's sentences, from any source."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np

from isogloss.data.contexts import can_be_cut, is_sentence
from isogloss.data.files.headers import Column
from isogloss.data.files.rows import is_comment
from isogloss.data.files.sentence_files import text_blocks
from isogloss.data.files.text import clean, config_hint
from isogloss.data.public.downloads import obtain
from isogloss.data.public.sources import NTREX
from isogloss.errors import file_error

JUDGED_SENTENCES = 2000  # how many of a file's first sentences are checked for faults
_QUOTED = re.compile(r'"((?:[^"]|"")*)"[,;]*')
_LEAST_SENTENCES = 4


def line_text(path: Path, number: int | None, line: str, role: str) -> str:
    """Return the text of a line of one column, or nothing for a comment. Refuse a line of more columns."""
    text, *more = [cell for cell in map(clean, line.split("\t")) if cell] or [""]
    if is_comment(text, role):
        return ""
    if more:
        problem = "it has more than one column. Name the one to read in the config, by header or by number"
        raise file_error(path, number, f"{problem}: {config_hint('columns', role, 2)}.")
    match = _QUOTED.fullmatch(text)  # as a spreadsheet saves a cell that holds a comma
    return match[1].replace('""', '"') if match else text


def _distinct_sentences(path: Path, blocks: Iterable[list[str]]) -> Iterator[str]:
    """Yield each sentence once, by 64-bit hash.

    With ten million sentences, 1 file in 370,000 has a collision.
    """
    seen, lines_before = np.empty(0, np.int64), 0
    for block in blocks:
        distinct = {line: number for number, line in enumerate(block, lines_before + 1)}
        texts = (line_text(path, number, line, "contexts") for line, number in distinct.items())
        sentences = dict.fromkeys(filter(is_sentence, texts))
        hashes = np.fromiter(map(hash, sentences), np.int64)
        is_new = seen.searchsorted(hashes, "left") == seen.searchsorted(hashes, "right")
        new = np.sort(hashes[is_new])
        seen = np.insert(seen, seen.searchsorted(new), new)
        lines_before += len(block)
        yield from compress(sentences, is_new.tolist())


def stream_file(path: Path, encoding: str | None, column: Column | None = None) -> Iterator[str]:
    """Yield a file's sentences, skipping comments, blank lines, repeats and one-word lines."""
    sentences = _distinct_sentences(path, text_blocks(path, encoding, column, "contexts"))
    first = list(islice(sentences, _LEAST_SENTENCES))
    if len(first) < _LEAST_SENTENCES:
        found = f"{'it' if column is None else f'its column `{column}`'} has {len(first)} sentences"
        raise file_error(
            path, None, f"{found} of two words or more. Give at least {_LEAST_SENTENCES}, one a line."
        )
    yield from first
    yield from sentences


def read_sentences(path: Path, encoding: str | None, column: Column | None = None) -> list[str]:
    return list(stream_file(path, encoding, column))


def require_cuts(path: Path, sentences: Iterable[str]) -> None:
    if not any(map(can_be_cut, sentences)):
        raise file_error(
            path,
            None,
            "none of its sentences shows where a word starts, so none can be cut. Give longer ones, with a "
            "space or a comma between their phrases.",
        )


def opening_sentences(path: Path, encoding: str | None, column: Column | None) -> list[str] | None:
    """Return the sentences of a large file's first block, or None if the file has only one block."""
    first, *more = [*islice(text_blocks(path, encoding, column, "contexts"), 2)] or [[]]
    return list(_distinct_sentences(path, [first])) if more else None


def stream_sentences(
    settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None
) -> Iterator[str]:
    """Yield the sentences in order, given the settings and inputs of the `contexts` rule."""
    if settings["source"] == NTREX:  # every line keeps its number, which is the same in each language
        return map(clean, obtain(settings["pin"], mirror).read_text("utf-8").rstrip("\n").split("\n"))
    return stream_file(inputs["file"], settings.get("encoding"), settings.get("column"))


def load_sentences(settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None) -> list[str]:
    return list(stream_sentences(settings, inputs, mirror))


def numbered_sentences(
    settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None
) -> Iterator[tuple[int, str]]:
    """Yield each sentence with its number, which is also the number of its context."""
    return ((n, text) for n, text in enumerate(stream_sentences(settings, inputs, mirror), start=1) if text)
