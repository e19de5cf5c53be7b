"""Finds which of a language's own tokens are not also words of the study's other languages.

A token is a language's own if no other lexicon has it, so Portuguese may own "como", which is also Spanish.
Related languages share many such words, which would bring them together whatever the model knows of families.
"""

from collections.abc import Mapping, Sequence

from isogloss.data.frequency import frequency_list, zipfs

_MARGIN = 0.5
_UNLISTED_ZIPF = 3.5  # in a language that wordfreq lacks, so that other languages' common words still go


def are_distinct(words: Mapping[str, Sequence[str]]) -> dict[str, list[bool]]:
    """Mark each word whose Zipf frequency is at least 0.5 higher in its own language than in any other."""
    every = list({word for own in words.values() for word in own})
    lists = filter(None, set(map(frequency_list, words)))
    values = {listed: dict(zip(every, zipfs(every, listed), strict=True)) for listed in lists}

    def is_distinct(word: str, listed: str | None) -> bool:
        elsewhere = max((each[word] for other, each in values.items() if other != listed), default=0)
        own = values[listed][word] if listed else _UNLISTED_ZIPF
        return not elsewhere or round(own - elsewhere, 2) >= _MARGIN

    return {code: [is_distinct(word, frequency_list(code)) for word in own] for code, own in words.items()}
