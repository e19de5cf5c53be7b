"""Computes the effect of any steering vector on one language's contexts, with no forward pass."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import soft_cap
from isogloss.geometry.leakage import capped_changes, log_growth, shifts
from isogloss.model.token_ids import TokenIds
from isogloss.step import Step
from isogloss.storage.arrays import read_whitening, row_blocks
from isogloss.storage.states import States

LEAST_WORDS = 3  # the fewest held-out words with which a language is measured


def vocabulary_products(step: Step, directions: Floats) -> Floats:
    """Return γ(y)·λ̄ for whitened `directions`, as (directions, vocabulary), in one pass over the matrix."""
    pushes = read_whitening(step.inputs["whitening"]).push(directions.T)
    blocks = row_blocks(step.inputs["unembedding"], TokenIds.read(step.inputs["vocabulary"]).size)
    return np.concatenate([(block @ pushes).astype(np.float32) for block in blocks]).T


class Trial:
    """Steers one language's contexts.

    `products` is always α · `vocabulary_products`, (vectors, vocabulary).
    """

    def __init__(self, step: Step, language: str) -> None:
        self.states = States.read(step.inputs[f"states/{language}"])
        self.steered = self.states.last[: step.settings["steered_contexts"]]
        self._unembedding = step.inputs["unembedding"]
        self.head, self.ordinary = self.states.head, TokenIds.read(step.inputs["vocabulary"]).ordinary()

    @cached_property
    def _base(self) -> Floats:
        """The unsteered logits before any cap, as (contexts, vocabulary)."""
        base, start = np.empty((len(self.steered), len(self.head.offset)), np.float32), 0
        for block in row_blocks(self._unembedding, base.shape[1]):
            np.matmul(self.steered, block.T, out=base[:, start : (start := start + len(block))])
        base *= self.head.scale
        base += self.head.offset
        return base

    def _changes(self, products: Floats) -> Floats:
        return self.head.scale * products.astype(np.float64)

    def normalisers(self, products: Floats) -> Floats:
        """Return the change in log Σ exp(logit) over the vocabulary, as (vectors, contexts)."""
        return log_growth(self._base, self._changes(products), self.head.cap)

    @cached_property
    def _log_totals(self) -> Floats:
        rows = (soft_cap(row.astype(np.float64), self.head.cap) for row in self._base)
        return np.array([row.max() + np.log(np.exp(row - row.max()).sum()) for row in rows])

    def masses(self, word_sets: Iterable[Ints]) -> Floats:
        """Return each set's unsteered probability, as (sets, contexts)."""
        logits = (soft_cap(self._base[:, ids].astype(np.float64), self.head.cap) for ids in word_sets)
        return np.stack([np.exp(each - self._log_totals[:, None]).sum(axis=1) for each in logits])

    def growth(self, products: Floats, word_sets: Iterable[Ints]) -> Floats:
        """Return the change in log Σ exp(logit) over each set, as (sets, vectors, contexts).

        Subtracting `normalisers` gives the change in the set's log probability.
        """
        return np.stack(
            [
                log_growth(self._base[:, ids], self._changes(products[:, ids]), self.head.cap)
                for ids in word_sets
            ]
        )

    def shifts(self, products: Floats, word_sets: Iterable[Ints]) -> Floats:
        """Return each set's mean logit change minus that of all ordinary tokens, as (sets, vectors)."""
        changes = self._changes(products)
        if not np.isinf(self.head.cap):
            changes = capped_changes(self._base, changes, self.head.cap)
        return shifts(changes, word_sets, self.ordinary)
