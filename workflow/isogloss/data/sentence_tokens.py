"""The counted tokens of a running text, sentence by sentence, and how texts are cut to equal amounts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isogloss.data.counts import Counts
from isogloss.geometry.arrays import Ints, Mask
from isogloss.seeds import generator


def read_text(path: Path) -> list[str]:
    """Return the sentences of a language's `text.txt`."""
    return path.read_text("utf-8").split("\n")[:-1]


@dataclass(frozen=True)
class SentenceTokens:
    tokens: NDArray[np.int32]  # of all sentences, one after another
    lengths: Ints  # how many of them each sentence has

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> "SentenceTokens":
        return cls(arrays["tokens"], arrays["lengths"])

    def counts(self) -> Counts:
        ids, counts = np.unique(self.tokens, return_counts=True)
        return dict(zip(ids.tolist(), counts.tolist(), strict=True))

    def only(self, kept: Mask) -> "SentenceTokens":
        return SentenceTokens(self.tokens[kept.repeat(self.lengths)], self.lengths[kept])

    def block_counts(self, blocks: int, ids: Ints) -> Ints:
        """Count the tokens in each of `blocks` runs of sentences, as (blocks, ids). `ids` must be sorted."""
        block = (np.arange(len(self.lengths)) * blocks // len(self.lengths)).repeat(self.lengths)
        cells = block * len(ids) + ids.searchsorted(self.tokens)
        return np.bincount(cells, minlength=blocks * len(ids)).reshape(blocks, -1)


def equal_amounts(texts: Sequence[SentenceTokens], seed: int) -> list[Mask]:
    """Return which sentences of each text to keep, so that all have about as many tokens as the shortest.

    A token's weight is the square root of its count, so a longer text gives rare tokens more weight. That
    alone would produce a stable direction between two texts of one language.
    """
    least = min((len(text.tokens) for text in texts), default=0)

    def drawn(lengths: Ints) -> Mask:
        # Texts with equally many sentences get the same order, so translations stay aligned.
        order = generator(seed, "equal amounts").permutation(len(lengths))
        kept = np.zeros(len(lengths), dtype=bool)
        kept[order] = lengths[order].cumsum() - lengths[order] / 2 <= least
        kept[order[:1]] = True
        return kept

    return [drawn(text.lengths) for text in texts]


def equalised(texts: Sequence[SentenceTokens], seed: int) -> list[SentenceTokens]:
    return [text.only(kept) for text, kept in zip(texts, equal_amounts(texts, seed), strict=True)]
