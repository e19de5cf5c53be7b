"""One language's mean over the tokens of its text: whole, in two halves, and with shuffled rows."""

from typing import Any

import numpy as np

from isogloss.data.sentence_tokens import SentenceTokens
from isogloss.geometry.arrays import Floats, Ints, Mask
from isogloss.model.token_ids import TokenIds
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.arrays import read_rows, read_whitening

_ROWS_AT_ONCE = 2000


class Means:
    """Computes the means, in a step with `vocabulary`, `unembedding` and `whitening` inputs and a `seed`."""

    def __init__(self, step: Step) -> None:
        ids, seed = TokenIds.read(step.inputs["vocabulary"]), step.settings["seed"]
        self._unembedding, self._ordinary = step.inputs["unembedding"], ids.ordinary()
        self._whitening = read_whitening(step.inputs["whitening"])
        # Both draws are over the whole vocabulary, so they are the same for every language.
        self._in_second = generator(seed, "atlas halves").random(ids.size) < 0.5
        self._shuffled = generator(seed, "atlas shuffle").permutation(self._ordinary)

    def _weighted(self, ids: Ints, counts: Ints, in_second: Mask) -> Floats:
        """Return m = Σ w(y) g(y) over all tokens and over each half, as (3, rank).

        An empty set gives zeros.
        """
        roots = np.sqrt(counts) * np.stack([np.ones_like(in_second), ~in_second, in_second])
        totals = roots.sum(axis=1, keepdims=True)
        sums = np.zeros((3, len(self._whitening.mean)))
        for start in range(0, len(ids), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            sums += roots[:, block] @ read_rows(self._unembedding, ids[block])
        return np.where(totals > 0, self._whitening.whiten(sums / totals.clip(min=1)), 0)

    def of(self, text: SentenceTokens) -> dict[str, Any]:
        """Return the arrays of a language's `vector.safetensors` that depend on its counted tokens."""
        ids, counts = np.unique(text.tokens.astype(np.int64), return_counts=True)
        in_second, shuffled = self._in_second[ids], self._shuffled[self._ordinary.searchsorted(ids)]
        real, control = (self._weighted(rows, counts, in_second) for rows in (ids, shuffled))
        return {
            "mean": real[0],
            "halves": real[1:],
            "shuffled_mean": control[0],
            "shuffled_halves": control[1:],
            "ids": ids,
            "counts": counts,
            "in_second": in_second,
            **vars(text),
        }
