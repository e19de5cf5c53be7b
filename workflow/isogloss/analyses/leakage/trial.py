"""Any push on one language's contexts, over the whole vocabulary, with no forward pass."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import Head, soft_cap
from isogloss.geometry.leakage import log_growth
from isogloss.geometry.whitening import Whitening
from isogloss.step import Step
from isogloss.storage.arrays import read_array, read_arrays, row_blocks
from isogloss.storage.states import States

LEAST_WORDS = 3  # held out, for a language to be measured


def vocabulary_products(step: Step, directions: Floats) -> Floats:
    """(directions, vocabulary): γ(y)·λ̄ for whitened `directions`, in one pass over the unembedding."""
    pushes = Whitening(**read_arrays(step.inputs["whitening"])).push(directions.T)
    size = len(States.read(next(iter(step.each("states").values()))).head.offset)
    blocks = row_blocks(step.inputs["unembedding"], size)
    return np.concatenate([(block @ pushes).astype(np.float32) for block in blocks]).T


@dataclass(frozen=True)
class Trial:
    head: Head
    base: Floats  # (contexts, vocabulary), before any cap

    @classmethod
    def read(cls, step: Step, language: str) -> "Trial":
        base = read_array(step.inputs[f"logits/{language}"], "logits")
        return cls(States.read(step.inputs[f"states/{language}"]).head, base)

    def normalisers(self, products: Floats) -> Floats:
        """(pushes, contexts): the log of how far Σ exp(logit) grows under each row of `products`."""
        return log_growth(self.base, self.head.scale * products.astype(np.float64), self.head.cap)

    @cached_property
    def _log_totals(self) -> Floats:
        rows = (soft_cap(row.astype(np.float64), self.head.cap) for row in self.base)
        return np.array([row.max() + np.log(np.exp(row - row.max()).sum()) for row in rows])

    def masses(self, word_sets: Iterable[Ints]) -> Floats:
        """(sets, contexts): each set's probability without a push."""
        logits = (soft_cap(self.base[:, ids].astype(np.float64), self.head.cap) for ids in word_sets)
        return np.stack([np.exp(each - self._log_totals[:, None]).sum(axis=1) for each in logits])

    def growth(self, products: Floats, word_sets: Iterable[Ints]) -> Floats:
        """(sets, pushes, contexts): as `normalisers`, by set. Less those, it is the change in log mass."""
        return np.stack(
            [Trial(self.head, self.base[:, ids]).normalisers(products[:, ids]) for ids in word_sets]
        )
