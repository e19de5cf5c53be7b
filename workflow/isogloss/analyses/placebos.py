"""The placebos for counted tokens: enciphered text, and sentences swapped between two texts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields
from functools import partial
from typing import Any

import numpy as np

from isogloss.concepts import OK, TOO_FEW_TOKENS
from isogloss.data.cipher import draw_key, encipher, letter_groups
from isogloss.data.common_words import unshared_share
from isogloss.data.counts import Counts, count_table
from isogloss.data.sentence_tokens import SentenceTokens
from isogloss.geometry.arrays import Floats, Ints, Mask
from isogloss.geometry.resampling import LEVEL, p_value, sign_flips
from isogloss.geometry.spelling import (
    KEYS,
    PARTS,
    ContrastSpelling,
    LanguageSpelling,
    contrast_spelling,
    fold_means,
    language_spelling,
)
from isogloss.geometry.swaps import MOST_BLOCKS, swapped_distances
from isogloss.seeds import HELD_OUT, generator, token_fold
from isogloss.step import Step
from isogloss.storage.arrays import read_rows, read_whitening
from isogloss.storage.tables import Row

Count = Callable[[Iterable[str]], Counts]  # the tokens of some words or sentences
WHOLE_WORDS = "whole_words"  # a status: the tokenizer cannot encode gibberish, so spelling is no confound
LANGUAGE_SENTENCES, CONTRAST_SENTENCES = 500, 2000  # the most that are enciphered
# Two texts of one language reach 0.2: questions against news, or two short samples of Chinese.
_LEAST_UNSHARED = 0.3


def at_most(count: int, sentences: Sequence[str]) -> list[str]:
    """Return at most `count` sentences, spread evenly over the text."""
    return list(sentences[:: max(1, -(-len(sentences) // max(count, 1)))])


def topic_cells(texts: Sequence[Sequence[str]], are_parallel: bool) -> dict[str, Any]:
    """Return the columns that say whether two running texts differ by more than their topics."""
    share = unshared_share([at_most(CONTRAST_SENTENCES, sentences) for sentences in texts])
    return {"unshared_share": share, "beyond_topic": int(are_parallel or share >= _LEAST_UNSHARED)}


class Placebos:
    """Runs the placebos, in a step with the inputs `unembedding` and `whitening` and the setting `seed`."""

    def __init__(self, step: Step) -> None:
        self._seed, self._rows = step.settings["seed"], partial(read_rows, step.inputs["unembedding"])
        self._whitening = read_whitening(step.inputs["whitening"])

    def _held_out(self, ids: Ints) -> Mask:
        return np.array([token_fold(self._seed, token) == HELD_OUT for token in ids.tolist()], dtype=bool)

    def _enciphered_means(self, sides: Sequence[Sequence[str]], count: Count) -> list[Floats] | str:
        """Return each side's `means` for `geometry.spelling`, or a status that says why there are none.

        All sides are enciphered with the same keys, so words that they spell alike stay alike.
        """
        groups, rng = letter_groups(text for side in sides for text in side), generator(self._seed, "keys")
        keys = [{}, *(draw_key(groups, rng) for _ in range(KEYS))]
        ids, counts = count_table(
            [count(encipher(text, key) for text in side) for side in sides for key in keys]
        )
        totals = counts.sum(axis=1).reshape(len(sides), -1)
        if (2 * totals[:, 1:].mean(axis=1) < totals[:, 0]).any():
            return WHOLE_WORDS
        parts = generator(self._seed, "parts").integers(PARTS, size=1 + ids.max(initial=0))[ids]
        if (means := fold_means(self._rows(ids), counts, self._held_out(ids), parts)) is None:
            return TOO_FEW_TOKENS
        return np.split(self._whitening.whiten(means), len(sides), axis=1)

    def _row(self, kind: Any, test: Callable[..., Any], sides: Sequence[Sequence[str]], count: Count) -> Row:
        if isinstance(means := self._enciphered_means(sides, count), str):
            return {"status": means, **dict.fromkeys(field.name for field in fields(kind))}
        return {"status": OK, **asdict(test(*means))}

    def of_language(self, texts: Sequence[str], count: Count) -> Row:
        """Return a status and the fields of `LanguageSpelling`, for a language's words or sentences."""
        return self._row(LanguageSpelling, language_spelling, [texts], count)

    def of_contrast(self, sides: Sequence[Sequence[str]], count: Count) -> Row:
        """Return a status and the fields of `ContrastSpelling`, for the source's and the target's texts."""
        return self._row(ContrastSpelling, contrast_spelling, sides, count)

    def swapped_p(self, texts: Sequence[SentenceTokens], draws: int) -> float | None:
        """Return the p of two texts' distance, against random swaps of blocks of sentences between them.

        Return None if they have too few sentences for p to fall below 0.05.
        """
        blocks = min(MOST_BLOCKS, *(len(text.lengths) for text in texts))
        if 2.0 ** (1 - blocks) >= LEVEL:
            return None
        ids = np.unique(np.concatenate([text.tokens for text in texts])).astype(np.int64)
        swaps = np.vstack([np.ones(blocks), sign_flips(blocks, draws, generator(self._seed, "swaps"))]) < 0
        counts = np.stack([text.block_counts(blocks, ids) for text in texts])
        observed, *null = swapped_distances(
            counts, self._held_out(ids), self._rows(ids), self._whitening, swaps
        )
        # Swapping every block changes nothing, and must count as a tie despite float32 rounding.
        return p_value(observed - 1e-4 * abs(observed), np.array(null))
