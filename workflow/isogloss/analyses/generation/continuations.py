"""Generated text, and what counts as text in a language."""

from collections.abc import Sequence
from itertools import pairwise

from isogloss.data.scripts import is_unspaced

Text = dict[str, str]  # a row of a table of texts

UNSTEERED, FINAL, RESIDUAL, PROMPT, RANDOM = "none", "final", "residual", "prompt", "random"
ANSWER_ONLY, NORM_KEPT, WITH_PROMPT = VARIATIONS = ("residual_answer", "residual_norm", "residual_prompt")
METHODS = (UNSTEERED, FINAL, RESIDUAL, PROMPT, RANDOM, *VARIATIONS)
METHOD_NAMES = {
    UNSTEERED: "no push",
    PROMPT: "asking",
    FINAL: "the paper's push",
    RESIDUAL: "the difference of means",
    ANSWER_ONLY: "the difference on the answer alone",
    NORM_KEPT: "the difference with the norm kept",
    WITH_PROMPT: "the difference and asking",
    RANDOM: "a random direction",
}
QUESTION, CONTINUATION = "question", "continuation"  # how a model is prompted
UNKNOWN_LANGUAGE, TOO_FEW_PROMPTS, NO_WORD_TEST = "unknown_language", "too_few_prompts", "no_word_test"
NO_ENCODER, ENCODER_LACKS_LANGUAGE = "no_encoder", "encoder_lacks_language"
TARGET, SOURCE, OTHER, TOO_SHORT, LOOPING = OUTCOMES = ("target", "source", "other", "too_short", "looping")
TRUE, FALSE = "true", "false"  # a verdict in a table
TEXT_COLUMNS = (
    *("source", "target", "method", "layer", "alpha", "fold", "context"),
    *("prompt", "text", "repetition", "log_likelihood"),
)

_LEAST_LETTERS = 15
_MOST_REPETITION = 1 / 3


def said(holds: bool) -> str:
    return TRUE if holds else FALSE


def one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def repetition(tokens: Sequence[int]) -> float:
    """The share of token bigrams that repeat an earlier one."""
    bigrams = list(pairwise(tokens))
    return 1 - len(set(bigrams)) / len(bigrams) if bigrams else 0.0


def letters(text: str) -> int:
    """A Chinese character says as much as three."""
    return sum(3 if is_unspaced(letter) else 1 for letter in text if letter.isalpha())


def flaw(text: str, repeated: float) -> str | None:
    """Why the text cannot be a success in any language."""
    if letters(text) < _LEAST_LETTERS:
        return TOO_SHORT
    return LOOPING if repeated > _MOST_REPETITION else None
