"""Finds where words start in scripts without spaces. Doubtful boundaries are left out."""

import gzip
import math
import re
from collections.abc import Iterator
from functools import cache

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f々"
_HIRAGANA, _KATAKANA = "\u3041-\u3096", "\u30a1-\u30faー"
_TIBETAN = "\u0f40-\u0f6c"  # the consonants, one of which starts every syllable
_ETHIOPIC = "\u1200-\u135a"

# Tibetan's dot separates syllables, not words. But a new word follows a genitive or agentive particle.
_AFTER_PARTICLE = "|".join(f"(?<={each}་)" for each in ("་ཀྱི", "་གྱི", "་ཀྱིས", "་གྱིས", "་གིས", "འི"))
_MARKED = re.compile(
    rf"(?<=[，、；：。！？])(?=[{_HAN}{_HIRAGANA}{_KATAKANA}])"
    rf"|(?<=[។៕၊။])(?=[\u1780-\u17b3\u1000-\u102a])"
    rf"|(?=[{_TIBETAN}])(?:(?<=[།༔])|{_AFTER_PARTICLE})"
)
_ETHIOPIC_SEPARATOR = re.compile(rf"(?<=[{_ETHIOPIC}][፡፣፤])(?=[{_ETHIOPIC}])")
_RUN = re.compile(f"[{_HAN}{_HIRAGANA}{_KATAKANA}]{{2,}}")
_KANA = re.compile(f"[{_HIRAGANA}{_KATAKANA}]")
# Hiragana spells endings and particles, a run of katakana is one name, and お and ご are prefixes.
_WITHIN_JAPANESE_WORD = re.compile(f".[{_HIRAGANA}ー々]|[{_KATAKANA}]{{2}}|[おご].")
_LONGEST_WORD = 8
_UNLISTED = 1e-9  # the frequency of a character that is in no list


def marked_starts(text: str) -> Iterator[int]:
    """Yield the word starts that punctuation or particles show."""
    yield from (match.start() for match in _MARKED.finditer(text))
    if " " not in text.replace("። ", ""):  # where Amharic has spaces, its word separator serves as a colon
        yield from (match.start() for match in _ETHIOPIC_SEPARATOR.finditer(text))


@cache
def _word_list(language: str) -> tuple[dict[str, float], dict[int, str]]:
    """Return wordfreq's frequencies, and a table that maps Chinese to wordfreq's Simplified spelling."""
    import msgpack
    import wordfreq

    with gzip.open(wordfreq.util.data_path("_chinese_mapping.msgpack.gz")) as file:
        simplified = msgpack.load(file, strict_map_key=False)
    return wordfreq.get_frequency_dict(language), simplified if language == "zh" else {}


def _likeliest_words(run: str, frequencies: dict[str, float]) -> Iterator[tuple[int, int]]:
    """Yield each word's start and end, in the segmentation with the largest product of frequencies."""
    best = {len(run): (0.0, 0)}
    for start in reversed(range(len(run))):
        best[start] = max(
            (math.log(frequencies.get(run[start:end], _UNLISTED)) + best[end][0], end)
            for end in range(start + 1, min(len(run), start + _LONGEST_WORD) + 1)
            if end == start + 1 or run[start:end] in frequencies
        )
    start = 0
    while start < len(run):
        yield start, best[start][1]
        start = best[start][1]


def listed_starts(text: str) -> Iterator[int]:
    """Yield the starts of Chinese and Japanese words of two or more characters, found with wordfreq.

    Single characters are skipped, because they are often parts of names.
    """
    for run in _RUN.finditer(text):
        frequencies, spelling = _word_list("ja" if _KANA.search(text) else "zh")
        for start, end in _likeliest_words(run[0].translate(spelling), frequencies):
            if start and end - start > 1 and not _WITHIN_JAPANESE_WORD.match(run[0], start - 1):
                yield run.start() + start
