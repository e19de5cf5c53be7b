"""Whether a text is too short to judge, or loops. Both are read off the text, whatever its tokens were."""

import regex

from isogloss.analyses.generation.continuations import LOOPING, TOO_SHORT

_LEAST_LETTERS = 15
_MOST_REPETITION = 1 / 3
_STRETCH = 8  # letters: a word or two
_GRAPHEME = regex.compile(r"\X")
# A Chinese character says about as much as three Latin letters, and a syllable of kana or Hangul as two.
_WEIGHTS = ((regex.compile(r"\p{Han}"), 3), (regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]"), 2))


def _graphemes(text: str) -> list[str]:
    """A letter with its marks is one. Each stands as many times as it weighs."""
    weighed = (
        [grapheme] * next((weight for script, weight in _WEIGHTS if script.match(grapheme)), 1)
        for grapheme in _GRAPHEME.findall(text)
    )
    return [grapheme for copies in weighed for grapheme in copies]


def letters(text: str) -> int:
    return sum(grapheme[0].isalpha() for grapheme in _graphemes(text))


def repetition(text: str) -> float:
    """The share of the text that lies in a stretch of eight characters which it has had before."""
    graphemes, seen, repeated = _graphemes(text.casefold()), set(), set[int]()
    for start in range(len(graphemes) - _STRETCH + 1):
        if (stretch := tuple(graphemes[start : start + _STRETCH])) in seen:
            repeated.update(range(start, start + _STRETCH))
        seen.add(stretch)
    return len(repeated) / max(len(graphemes), 1)


def flaw(text: str) -> str | None:
    """Why the text cannot be a success in any language."""
    if letters(text) < _LEAST_LETTERS:
        return TOO_SHORT
    return LOOPING if repetition(text) > _MOST_REPETITION else None
