"""Cross-fitted cosines with shuffled unembedding rows: the null for later tests on counted tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from isogloss.geometry.arrays import Floats
from isogloss.storage.arrays import read_arrays, write_arrays


@dataclass(frozen=True)
class Shuffles:
    concepts: list[str]
    cosines: Floats  # (draws, concepts, concepts)

    def write(self, path: Path) -> None:
        names = np.frombuffer("\n".join(self.concepts).encode(), dtype=np.uint8)
        write_arrays(path, concepts=names, cosines=self.cosines.astype(np.float32))

    @classmethod
    def read(cls, path: Path) -> "Shuffles":
        arrays = read_arrays(path)
        return cls(arrays["concepts"].tobytes().decode().splitlines(), arrays["cosines"])

    def among(self, concepts: Sequence[str]) -> Floats:
        """Return the cosines for `concepts` in that order, with NaN for a concept that has no direction."""
        places = [self.concepts.index(name) if name in self.concepts else -1 for name in concepts]
        padded = np.pad(self.cosines, [(0, 0), (0, 1), (0, 1)], constant_values=np.nan)
        return padded[:, places][:, :, places]
