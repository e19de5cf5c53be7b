"""Counterfactual pairs, as they are stored."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from isogloss.storage.tables import read_table, write_table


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
    def parse(row: dict[str, str]) -> Pair:
        words, ids = (row["source_word"], row["target_word"]), (int(row["source_id"]), int(row["target_id"]))
        return Pair(row["meaning"], row["fold"], *words, *ids, row["homograph"])

    return [parse(row) for row in read_table(path)]
