"""How alike two languages spell the same meanings."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from isogloss.data.words import Word

_LEAST_MEANINGS = 20


@dataclass(frozen=True)
class Spellings:
    words: dict[str, str]  # each meaning's first translation, case-folded
    script: str

    @classmethod
    def of(cls, lexicon: Sequence[Word]) -> "Spellings":
        words = {word.meaning: word.text.casefold() for word in lexicon if word.place == 0}
        scripts = Counter(unicodedata.name(word[0], "").partition(" ")[0] for word in words.values())
        return cls(words, max(scripts, key=scripts.__getitem__, default=""))


def edit_similarity(one: Spellings, other: Spellings) -> float | None:
    """Return the mean of 1 − Levenshtein distance / length, or None for two scripts or too few meanings."""
    shared = sorted(one.words.keys() & other.words.keys())
    if one.script != other.script or len(shared) < _LEAST_MEANINGS:
        return None
    mine, theirs = ([each.words[meaning] for meaning in shared] for each in (one, other))
    return float(cpdist(mine, theirs, scorer=Levenshtein.normalized_similarity, dtype=np.float64).mean())
