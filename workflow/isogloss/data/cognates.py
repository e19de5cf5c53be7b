"""Detects likely cognates by spelling. This is a heuristic, and it finds none across scripts."""

import unicodedata
from functools import cache

_LEAST_SIMILARITY = 0.5


@cache
def _folded(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", word.casefold()) if not _is_accent(each))


def _is_accent(character: str) -> bool:
    """Return whether this is an accent. Other marks, such as Hindi's vowel signs, count as letters."""
    return "\u0300" <= character <= "\u036f"


def look_alike(one: str, other: str) -> bool:
    """Return whether 1 − Levenshtein distance / the longer length ≥ 0.5, ignoring case and accents."""
    from rapidfuzz.distance import Levenshtein  # only a study that drops cognates pays for the import

    return Levenshtein.normalized_similarity(_folded(one), _folded(other)) >= _LEAST_SIMILARITY
