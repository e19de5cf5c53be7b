"""Word frequencies from wordfreq, and the homograph flag."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache

import wordfreq
from langcodes import Language
from wordfreq.language_info import get_language_info
from wordfreq.preprocess import preprocess_text

from isogloss.concepts import ENGLISH
from isogloss.data.words import CLEAR, FLAGGED, UNKNOWN

_LISTED_UNDER = {"no": "nb", "hr": "sh", "bs": "sh", "sr": "sh"}
_HOMOGRAPH_MARGIN = 0.5


@cache
def frequency_list(language: str) -> str | None:
    """Return wordfreq's name for the language, or None. wordfreq itself would substitute another language."""
    base = language.partition("-")[0]
    name = _LISTED_UNDER.get(base, base)
    return name if name in wordfreq.available_languages() else None


def has_full_list(listed: str) -> bool:
    """Return whether the list has nearly every written word. Those of zh and ja often have only parts."""
    return listed in wordfreq.available_languages("large") and listed not in ("zh", "ja")


def _listed_among(words: set[str] | None, listed: str, size: str) -> dict[str, float]:
    """Return the frequencies of these words, or of all. wordfreq stores words in bands one centibel apart."""
    found: dict[str, float] = {}
    for place, band in enumerate(wordfreq.get_frequency_list(listed, size)):
        found |= dict.fromkeys(
            band if words is None else words.intersection(band), wordfreq.cB_to_freq(-place)
        )
    return found


@cache
def _frequencies(listed: str, size: str) -> dict[str, float]:
    return _listed_among(None, listed, size)


def _zipf(frequency: float | None) -> float:
    return round(math.log10(frequency) + 9, 2) if frequency else 0.0


def zipf(word: str, listed: str, size: str = "best") -> float:
    """Return the Zipf value of a whole word, by a plain look-up that needs no word segmenter."""
    return _zipf(_frequencies(listed, size).get(preprocess_text(word, Language.get(listed))))


def zipfs(words: Sequence[str], listed: str) -> list[float]:
    """Return the `zipf` of each word, without the cost of indexing the language's whole list."""
    folded = [preprocess_text(word, Language.get(listed)) for word in words]
    return list(map(_zipf, map(_listed_among(set(folded), listed, "best").get, folded)))


def common_zipfs(words: Sequence[str]) -> dict[str, list[float]]:
    """Return the words' Zipf values in every language's small list. Shared case folding is done only once."""
    folded: dict[str, list[str]] = {}
    found = {}
    for listed in sorted(wordfreq.available_languages("small")):
        if (way := str(get_language_info(listed))) not in folded:
            folded[way] = [preprocess_text(word, Language.get(listed)) for word in words]
        found[listed] = list(map(_zipf, map(_frequencies(listed, "small").get, folded[way])))
    return found


def _homograph_flag(word: str, own_zipf: float) -> str:
    # Traditional Chinese is in no list, since wordfreq's is simplified, but is plainly not English.
    other_script = not any(unicodedata.name(letter, "").startswith("LATIN") for letter in word)
    if other_script and word.isalpha() and not zipf(word, ENGLISH):
        return CLEAR
    return CLEAR if round(own_zipf - zipf(word, ENGLISH), 2) >= _HOMOGRAPH_MARGIN else FLAGGED


def homograph_flags(words: Sequence[str], language: str) -> list[str]:
    """Flag each word whose token may really be an English word, such as Swedish `barn`."""
    listed = frequency_list(language)
    if listed in (None, ENGLISH):
        return [CLEAR if listed else UNKNOWN] * len(words)
    return list(map(_homograph_flag, words, zipfs(words, str(listed))))
