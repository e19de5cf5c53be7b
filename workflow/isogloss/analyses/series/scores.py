"""The scores that drift needs from a checkpoint for one language, kept after the checkpoint is deleted."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from isogloss.geometry.arrays import Floats, Ints
from isogloss.storage.arrays import read_arrays, write_arrays

# Tokenizers number their tokens roughly by frequency, so those in one block of ids are about as frequent.
BLOCK = 32


@dataclass(frozen=True)
class Scores:
    counted: Ints  # the held-out tokens of the language's text
    counts: Ints
    ids: Ints  # the held-out tokens in the blocks of the commonest of those
    scores: Floats
    tokens_hash: NDArray[np.uint8]  # equal for two checkpoints whose scores can be compared
    rows_hash: NDArray[np.uint8]  # equal for two checkpoints with the same unembedding

    @classmethod
    def read(cls, path: Path) -> "Scores":
        arrays = read_arrays(path)
        arrays["scores"] = arrays["scores"].astype(np.float64)
        return cls(**arrays)

    def write(self, path: Path) -> None:
        whole = {name: getattr(self, name).astype(np.int32) for name in ("counted", "counts", "ids")}
        write_arrays(path, **vars(self) | whole | {"scores": self.scores.astype(np.float32)})
