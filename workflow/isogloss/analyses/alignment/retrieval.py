"""Translation retrieval between a language and English, after MEXA (Kargaran et al. 2024)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isogloss.geometry.arrays import Floats, Mask

_TIE = 1e-12  # equal vectors may differ by this much after a matrix product


class Found(NamedTuple):
    to_english: Mask  # for each sentence, whether the nearest English one is its own
    from_english: Mask
    chance: float  # the mean of `both`, over all ways to pair the sentences

    @property
    def both(self) -> Mask:
        return self.to_english & self.from_english


def _unit(vectors: NDArray[Any]) -> Floats:
    exact = vectors.astype(np.float64)
    lengths = np.linalg.norm(exact, axis=1, keepdims=True)
    units: Floats = np.divide(exact, lengths, out=np.zeros_like(exact), where=lengths > _TIE)
    return units


def _nearest(cosines: Floats, axis: int) -> Mask:
    """Mark the largest cosine along `axis`, or none if two tie."""
    top = cosines >= cosines.max(axis=axis, keepdims=True) - _TIE
    alone: Mask = top & (top.sum(axis=axis, keepdims=True) == 1)
    return alone


def retrieve(own: NDArray[Any], english: NDArray[Any]) -> Found:
    """Match sentences by cosine. Both arrays are (sentences, width), and their rows translate each other."""
    cosines = _unit(own) @ _unit(english).T
    to_english, from_english = _nearest(cosines, 1), _nearest(cosines, 0)
    return Found(to_english.diagonal(), from_english.diagonal(), float((to_english & from_english).mean()))


def centred(vectors: NDArray[Any]) -> Floats:
    """Subtract the language's mean, which all of its sentences share."""
    shifted: Floats = vectors - vectors.mean(axis=0, dtype=np.float64)
    return shifted


def token_vectors(own: Sequence[Sequence[int]], english: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
    """Return TF-IDF vectors, √count · log(sentences / sentences with the token), so names outweigh commas."""
    sentences = [*own, *english]
    tokens = np.unique([token for ids in sentences for token in ids])
    counts = np.zeros((len(sentences), len(tokens)))
    for row, ids in zip(counts, sentences, strict=True):
        np.add.at(row, np.searchsorted(tokens, ids), 1)
    vectors = np.sqrt(counts) * np.log(len(sentences) / np.count_nonzero(counts, axis=0))
    return vectors[: len(own)], vectors[len(own) :]
