"""Finds triples such as (king, roi, queen), and the word pairs that share their meanings or tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isogloss.data.pairs import Pair
from isogloss.data.words import Word, by_meaning
from isogloss.geometry.arrays import Mask


class Triple(NamedTuple):
    meaning: str
    words: tuple[str, str, str]  # king, roi, queen: the word, on target, off target
    ids: tuple[int, int, int]


def find_triples(pairs: Sequence[Pair], translations: Sequence[Word]) -> list[Triple]:
    """Extend each pair with the best translation of its first word that is a third token."""
    known = by_meaning(word for word in translations if not word.loss)
    triples = []
    for pair in pairs:
        others = [
            word for word in known.get(pair.meaning, []) if word.token not in (pair.source_id, pair.target_id)
        ]
        if others:
            best = min(others, key=lambda word: word.place)
            words = pair.source_word, best.text, pair.target_word
            ids = pair.source_id, best.token, pair.target_id
            triples.append(Triple(pair.meaning, words, ids))
    return triples


def seen_by(pairs: Sequence[Pair], tested: Sequence[tuple[str, Sequence[int]]]) -> Mask:
    """Return a mask (tested, pairs) of the pairs that share a meaning or a token with each tested item."""
    holders: dict[str | int, list[int]] = {}
    for index, pair in enumerate(pairs):
        for claim in (pair.meaning, pair.source_id, pair.target_id):
            holders.setdefault(claim, []).append(index)
    seen = np.zeros((len(tested), len(pairs)), dtype=bool)
    for row, (meaning, tokens) in enumerate(tested):
        claims: list[str | int] = [meaning, *tokens]
        seen[row, [index for claim in claims for index in holders.get(claim, [])]] = True
    return seen
