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
    """The share of the text's stretches of eight characters that repeat an earlier one."""
    graphemes = _graphemes(text.casefold())
    stretches = [tuple(graphemes[at : at + _STRETCH]) for at in range(len(graphemes) - _STRETCH + 1)]
    return 1 - len(set(stretches)) / len(stretches) if stretches else 0.0


def flaw(text: str) -> str | None:
    """Why the text cannot be a success in any language."""
    if letters(text) < _LEAST_LETTERS:
        return TOO_SHORT
    return LOOPING if repetition(text) > _MOST_REPETITION else None
