"""Contexts: sentences cut so that the next token starts a word."""

import hashlib
import heapq
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from isogloss.data.boundaries import listed_starts, marked_starts
from isogloss.data.scripts import is_unspaced
from isogloss.seeds import fold, generator
from isogloss.storage.tables import read_table, write_table

_LONGEST = 600  # characters
# Thai, Lao and Khmer put a space before the signs that repeat or shorten the word before them.
_SPACE_BEFORE_WORD = re.compile(r" (?=[^\W\d_ๆฯໆຯៗ])")


class Context(NamedTuple):
    number: int  # of the sentence in its source, from 1
    fold: str
    text: str


def _earliest(head: str) -> int:
    return -(-len(head) // 3)


def _cuts(sentence: str) -> Iterator[int]:
    head = sentence[:_LONGEST]
    yield from (match.start() for match in _SPACE_BEFORE_WORD.finditer(head, _earliest(head)))
    yield from (
        point for point in chain(marked_starts(head), listed_starts(head)) if point >= _earliest(head)
    )


def cut_points(sentence: str) -> list[int]:
    """Return the possible cuts: before a word, and past the first third, so that the language is evident."""
    return sorted(set(_cuts(sentence)))


def can_be_cut(sentence: str) -> bool:
    return any(_cuts(sentence))


def is_sentence(line: str) -> bool:
    """Return whether the line may hold several words. Without spaces, it may still have no cut point."""
    head = line[:_LONGEST]
    earliest = _earliest(head)
    if _SPACE_BEFORE_WORD.search(head, earliest):
        return True
    neighbours = pairwise(head[earliest - 1 :])
    return any(b.isalpha() and is_unspaced(b) and is_unspaced(a) for a, b in neighbours) or can_be_cut(head)


def first_drawn(
    numbered: Iterable[tuple[int, str]],
    language: str,
    count: int,
    seed: int,
    is_wanted: Callable[[int, str], bool],
) -> list[tuple[int, str]]:
    """Return the first `count` wanted sentences in the order of `stable_hash(seed, language, number)`.

    Only those are kept in memory, and `is_wanted` is called only on a sentence that would be among them.
    """
    labels = json.dumps([seed, language])[:-1].encode()  # once, since encoding costs more than hashing
    kept: list[tuple[int, int, str]] = []  # negated, so that the last is on top
    for number, sentence in numbered:
        place = -int.from_bytes(hashlib.sha256(b"%b, %d]" % (labels, number)).digest()[:8])
        if (len(kept) < count or place > kept[0][0]) and is_wanted(number, sentence):
            (heapq.heappush if len(kept) < count else heapq.heapreplace)(kept, (place, -number, sentence))
    return [(-number, sentence) for _, number, sentence in sorted(kept, reverse=True)]


def sample_contexts(sentences: Iterable[str], language: str, count: int, seed: int) -> list[Context]:
    """Return up to `count` contexts, in a random order. A larger count extends a smaller one."""
    drawn = first_drawn(
        enumerate(sentences, start=1), language, count, seed, lambda _, text: can_be_cut(text)
    )
    contexts = []
    for number, sentence in drawn:
        points = cut_points(sentence)
        cut = points[generator(seed, "cut", language, number).integers(len(points))]
        contexts.append(Context(number, fold(seed, number), sentence[:cut]))
    return contexts


def write_contexts(path: Path, contexts: Sequence[Context]) -> None:
    write_table(path, Context._fields, (context._asdict() for context in contexts))


def read_contexts(path: Path) -> list[Context]:
    return [Context(int(row["number"]), row["fold"], row["text"]) for row in read_table(path)]
