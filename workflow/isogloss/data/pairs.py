"""Counterfactual pairs, as they are stored."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from isogloss.storage.tables import read_cells, unescape, write_table


class Pair(NamedTuple):
    meaning: str
    fold: str
    source_word: str
    target_word: str
    source_id: int
    target_id: int
    homograph: str


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    write_table(path, Pair._fields, (pair._asdict() for pair in pairs))


def read_pairs(path: Path) -> list[Pair]:
    return [
        Pair(unescape(meaning), fold, unescape(source), unescape(target), int(first), int(second), homograph)
        for meaning, fold, source, target, first, second, homograph in read_cells(path)
    ]
