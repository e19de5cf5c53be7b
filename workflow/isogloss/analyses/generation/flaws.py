"""Detects a text that is too short to judge, or that loops. Neither test depends on the tokenizer."""

import regex

from isogloss.analyses.generation.continuations import LOOPING, TOO_SHORT

_LEAST_LETTERS = 15
_MOST_REPETITION = 1 / 3
_STRETCH = 8  # letters: a word or two
_GRAPHEME = regex.compile(r"\X")
# A Chinese character says about as much as three Latin letters, and a syllable of kana or Hangul as two.
_WEIGHTS = ((regex.compile(r"\p{Han}"), 3), (regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]"), 2))


def _graphemes(text: str) -> list[str]:
    """Split the text into graphemes, and repeat each one as many times as its script's weight."""
    weighed = (
        [grapheme] * next((weight for script, weight in _WEIGHTS if script.match(grapheme)), 1)
        for grapheme in _GRAPHEME.findall(text)
    )
    return [grapheme for copies in weighed for grapheme in copies]


def letters(text: str) -> int:
    return sum(grapheme[0].isalpha() for grapheme in _graphemes(text))


def repetition(text: str) -> float:
    """Return the share of the text that lies in a run of eight characters that has occurred before."""
    graphemes, seen, repeated = _graphemes(text.casefold()), set(), set[int]()
    for start in range(len(graphemes) - _STRETCH + 1):
        if (stretch := tuple(graphemes[start : start + _STRETCH])) in seen:
            repeated.update(range(start, start + _STRETCH))
        seen.add(stretch)
    return len(repeated) / max(len(graphemes), 1)


def flaw(text: str) -> str | None:
    """Return why the text cannot be a success in any language, or None."""
    if letters(text) < _LEAST_LETTERS:
        return TOO_SHORT
    return LOOPING if repetition(text) > _MOST_REPETITION else None
