"""Counts the words of a text that are clearly in the source language, and those clearly in the target.

These are its *telling* words. A whole-text identifier would pass a text that is half in another language.
"""

from collections.abc import Callable
from functools import cache, partial

import regex
from wordfreq.tokens import simple_tokenize

from isogloss.data.frequency import frequency_list, zipf
from isogloss.data.scripts import is_unspaced
from isogloss.languages import script_of, unicode_scripts

Count = Callable[[str], tuple[int, int]]  # a text's telling words in the source and in the target

_TELLING_MARGIN = 0.5
_NEEDS_SEGMENTER = ("zh", "ja", "ko")
_LETTERS_IN_UNSPACED_WORD = {"Hani": 2, "Hira": 2, "Kana": 4}
_LETTERS_IN_OTHER_UNSPACED_WORD = 4


def _by_frequency(source: str, target: str, text: str) -> tuple[int, int]:
    words = (word for word in simple_tokenize(text) if any(map(str.isalpha, word)))
    leads = [round(zipf(word, target) - zipf(word, source), 2) for word in words]
    return sum(lead < -_TELLING_MARGIN for lead in leads), sum(lead > _TELLING_MARGIN for lead in leads)


@cache
def _run_of(script: str) -> regex.Pattern[str] | None:
    try:
        return regex.compile(rf"(?=\p{{L}})\p{{Script={script}}}(?:\p{{Script={script}}}|\p{{M}})*")
    except regex.error:  # a code for a style or a mix of scripts, which Unicode has no property for
        return None


def _words_in(scripts: tuple[str, ...], text: str) -> int:
    count = 0
    for script in scripts:
        length = _LETTERS_IN_UNSPACED_WORD.get(script, _LETTERS_IN_OTHER_UNSPACED_WORD)
        runs = regex.findall(_run_of(script), text)
        count += sum(-(-len(run) // length) if is_unspaced(run) else 1 for run in runs)
    return count


def _usable_list(code: str) -> str | None:
    listed = frequency_list(code)
    is_usual_script = script_of(code) == script_of(code.partition("-")[0])
    return listed if listed not in _NEEDS_SEGMENTER and is_usual_script else None


@cache
def counter(source: str, target: str) -> Count | None:
    """Return a counter of telling words, or None if neither frequency nor script separates the two."""
    away, toward = _usable_list(source), _usable_list(target)
    if away and toward and away != toward:
        return partial(_by_frequency, away, toward)
    one, other = unicode_scripts(source), unicode_scripts(target)
    if set(one) & set(other) or not all(map(_run_of, one + other)):
        return None
    return lambda text: (_words_in(one, text), _words_in(other, text))
