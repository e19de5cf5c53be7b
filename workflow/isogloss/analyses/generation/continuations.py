"""Generated text, and what counts as text in a language."""

from collections.abc import Sequence
from itertools import pairwise

from isogloss.data.scripts import is_unspaced

UNSTEERED, FINAL, RESIDUAL = METHODS = ("none", "final", "residual")
TARGET, SOURCE, OTHER, TOO_SHORT, LOOPING = OUTCOMES = ("target", "source", "other", "too_short", "looping")
TEXT_COLUMNS = (
    *("source", "target", "method", "layer", "alpha", "fold", "context"),
    *("prompt", "text", "repetition", "log_likelihood"),
)

_LEAST_LETTERS = 15
_MOST_REPETITION = 1 / 3


def one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def repetition(tokens: Sequence[int]) -> float:
    """The share of token bigrams that repeat an earlier one."""
    bigrams = list(pairwise(tokens))
    return 1 - len(set(bigrams)) / len(bigrams) if bigrams else 0.0


def flaw(text: str, repeated: float) -> str | None:
    """Why the text cannot be a success in any language. A Chinese character says as much as three letters."""
    if sum(3 if is_unspaced(letter) else 1 for letter in text if letter.isalpha()) < _LEAST_LETTERS:
        return TOO_SHORT
    return LOOPING if repeated > _MOST_REPETITION else None
