"""Contexts: sentences cut so that the next token starts a word."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from isogloss.data.scripts import is_unspaced
from isogloss.seeds import fold, generator, stable_hash
from isogloss.storage.tables import read_table, write_table

_LONGEST = 600  # characters


class Context(NamedTuple):
    number: int  # of the sentence in its source, from 1
    fold: str
    text: str


def cut_points(sentence: str) -> list[int]:
    """Where the sentence may be cut: before a word, and past its first third, so that its language shows.

    Scripts without spaces do not mark their words, so there any two letters have a cut between them.
    """
    head = sentence[:_LONGEST]
    points = [match.start() for match in re.finditer(r" (?=[^\W\d_])", head)]
    points += [
        index
        for index in range(1, len(head))
        if head[index].isalpha() and is_unspaced(head[index]) and is_unspaced(head[index - 1])
    ]
    return sorted(point for point in points if point >= len(head) / 3)


def sample_contexts(sentences: Sequence[str], language: str, count: int, seed: int) -> list[Context]:
    """Up to `count` contexts, in a random order. A larger count extends a smaller one."""
    numbers = sorted(range(1, len(sentences) + 1), key=lambda number: stable_hash(seed, language, number))
    contexts: list[Context] = []
    for number in numbers:
        sentence = sentences[number - 1]
        if points := cut_points(sentence):
            cut = points[generator(seed, "cut", language, number).integers(len(points))]
            contexts.append(Context(number, fold(seed, number), sentence[:cut]))
            if len(contexts) == count:
                break
    return contexts


def write_contexts(path: Path, contexts: Sequence[Context]) -> None:
    write_table(path, Context._fields, (context._asdict() for context in contexts))


def read_contexts(path: Path) -> list[Context]:
    return [Context(int(row["number"]), row["fold"], row["text"]) for row in read_table(path)]
