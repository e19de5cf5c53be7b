"""Words that are spelt alike. This is no expert judgement, and it is blind across scripts."""

import unicodedata
from functools import cache

_LEAST_SIMILARITY = 0.5


@cache
def _folded(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", word.casefold()) if not _is_accent(each))


def _is_accent(character: str) -> bool:
    """Other combining marks, such as the vowel signs of Hindi, are letters of the word."""
    return "\u0300" <= character <= "\u036f"


def look_alike(one: str, other: str) -> bool:
    """1 − Levenshtein distance / the longer word's length is 0.5 or more, without case and accents."""
    from rapidfuzz.distance import Levenshtein  # only a study that drops cognates pays for the import

    return Levenshtein.normalized_similarity(_folded(one), _folded(other)) >= _LEAST_SIMILARITY
