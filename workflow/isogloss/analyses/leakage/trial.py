"""Any push on one language's contexts, over the whole vocabulary, with no forward pass."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import Head
from isogloss.geometry.leakage import log_growth
from isogloss.geometry.whitening import Whitening
from isogloss.step import Step
from isogloss.storage.arrays import read_array, read_arrays, row_blocks
from isogloss.storage.states import States

LEAST_WORDS = 3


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
        base = read_array(step.inputs[f"logits/{language}"], "logits").astype(np.float64)
        return cls(States.read(step.inputs[f"states/{language}"]).head, base)

    def normalisers(self, products: Floats) -> Floats:
        """(pushes, contexts): the log of how far Σ exp(logit) grows under each row of `products`."""
        return log_growth(self.base, self.head.scale * products.astype(np.float64), self.head.cap)

    def growth(self, products: Floats, word_sets: Iterable[Ints]) -> Floats:
        """The same for each set of words. Less the normalisers, it is the change in their log probability."""
        return np.stack(
            [Trial(self.head, self.base[:, ids]).normalisers(products[:, ids]) for ids in word_sets]
        )
