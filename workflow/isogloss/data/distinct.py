"""Which of a language's own tokens are not also words of the study's other languages.

A token is a language's own if no other lexicon has it, and so Portuguese may own Spanish "como". Siblings
share many such words, which would bring them together whatever the model knows of families.
"""

from collections.abc import Iterable

from isogloss.data.frequency import frequency_list, zipf

_MARGIN = 0.5
_UNLISTED_ZIPF = 3.5  # in a language that wordfreq lacks, so that other languages' common words still go


def is_distinct(word: str, language: str, languages: Iterable[str]) -> bool:
    """Whether wordfreq has it more often in `language`, by 0.5 in Zipf, than in any other that has it."""
    listed = frequency_list(language)
    others = {frequency_list(code) for code in languages} - {listed}
    elsewhere = max((zipf(word, other) for other in others if other), default=0)
    return (
        not elsewhere or round((zipf(word, listed) if listed else _UNLISTED_ZIPF) - elsewhere, 2) >= _MARGIN
    )
