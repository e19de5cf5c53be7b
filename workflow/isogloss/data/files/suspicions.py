"""Signs that a user's list is not what it is labelled as. Published lists have had each of these faults."""

import re
from collections.abc import Iterator, Sequence
from operator import ge

from isogloss.concepts import ENGLISH
from isogloss.data.frequency import common_zipfs, frequency_list, zipf
from isogloss.languages import english_name

_SAMPLE = 2000
_LEAST_WORDS = 8
_MARGIN = 1.5  # Zipf: thirty times as frequent
_FOREIGN_SHARE = 0.12
_FOREIGN_SHARE_WITHOUT_LIST = 0.7
_LEAST_MATCHED = 0.25


def _sample(words: Sequence[str]) -> list[str]:
    distinct = sorted(set(words))
    return distinct[:: len(distinct) // _SAMPLE + 1]


def _english_share(words: list[str]) -> float:
    return sum(zipf(word, ENGLISH, "small") >= 3.5 for word in words) / len(words)


def other_language(words: Sequence[str], language: str) -> str | None:
    """Says so, where many of the words are far more frequent in one other language than in their own."""
    sample, listed = _sample(words), frequency_list(language)
    if len(sample) < _LEAST_WORDS:
        return None
    # The small lists hold what is above Zipf 3, which is what a word must reach to count.
    others = {other: values for other, values in common_zipfs(sample).items() if other != listed}
    least = max(_FOREIGN_SHARE if listed else _FOREIGN_SHARE_WITHOUT_LIST, 3 / len(sample))
    for size in ("small", "best"):  # the large list is slow to load, and can only lower the shares
        bars = [max(3, zipf(word, listed, size) + _MARGIN) if listed else 3 for word in sample]
        shares = {other: sum(map(ge, values, bars)) / len(sample) for other, values in others.items()}
        likeliest = max(shares, key=shares.__getitem__)
        if shares[likeliest] < least:
            return None
    found = (
        f"{shares[likeliest]:.0%} of its words look {english_name(likeliest)}, not {english_name(language)}"
    )
    return f"{found}. Check that it is the right file for `{language}`."


def lexicon_suspicions(
    english: Sequence[str], words: Sequence[str], matched: float, language: str
) -> Iterator[str]:
    """`matched` is the share of the English words that have a meaning which other lexicons share."""
    first, second = _english_share(_sample(english)), _english_share(_sample(words))
    if language.partition("-")[0] != ENGLISH and second > first + 0.15:
        yield "its columns look swapped: the second is the more English. Put English first, or add a header."
        return
    if problem := other_language(words, language):
        yield problem
    # German capitalises its nouns, which are about half of a list.
    if sum(word[0].isupper() for word in words) > 0.9 * len(words) >= _LEAST_WORDS:
        yield (
            "nearly all its words are capitalised, so its contrasts would measure case as well as language. "
            "Unless they are names or German nouns, write them as they stand inside a sentence."
        )
    if matched < _LEAST_MATCHED:
        yield (
            f"only {matched:.0%} of its English words match a known meaning; the rest pair only with "
            "English and with your other lists. Translate the bundled English words, or set "
            "`lexicon: wiktionary`."
        )


def sentence_suspicions(sentences: Sequence[str], language: str) -> Iterator[str]:
    words = [word.lower() for sentence in sentences[:_SAMPLE] for word in re.findall(r"[^\W\d_]+", sentence)]
    if problem := other_language(words, language):
        yield problem
