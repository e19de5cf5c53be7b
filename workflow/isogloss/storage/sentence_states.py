"""Sentences' hidden states by layer, stored in float16.

Some dimensions hold values thousands of times the rest, or beyond the range of float16. So each dimension is
centred on its mean and scaled by its largest deviation.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isogloss.geometry.arrays import Floats
from isogloss.storage.arrays import read_arrays, write_arrays


def write_sentence_states(path: Path, states: NDArray[Any], layers: list[int], **more: ArrayLike) -> None:
    """Write `states`, of shape (layers, sentences, width), with their layer numbers and any `more` arrays."""
    mean = states.sum(axis=1, keepdims=True, dtype=np.float64) / max(states.shape[1], 1)
    centred = states - mean.astype(np.float32)
    scale = np.abs(centred).max(axis=1, keepdims=True, initial=0)
    scaled = (centred / np.where(scale > 0, scale, 1)).astype(np.float16)
    write_arrays(path, scaled=scaled, mean=mean.astype(np.float32), scale=scale, layers=layers, **more)


def read_sentence_states(path: Path) -> dict[int, Floats]:
    """Return the hidden states by layer number, each as (sentences, width)."""
    stored = read_arrays(path)
    return {
        int(layer): scaled.astype(np.float64) * scale + mean
        for layer, scaled, scale, mean in zip(
            *map(stored.get, ("layers", "scaled", "scale", "mean")), strict=True
        )
    }
