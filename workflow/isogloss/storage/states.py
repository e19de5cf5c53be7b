"""The last hidden states of a language's contexts, and the head that turns them into logits."""

from dataclasses import dataclass
from pathlib import Path

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import Head
from isogloss.storage.arrays import read_arrays, write_arrays

# Unsteered logits are recomputed from the states and never stored. A CPU worker caches this many bytes of
# them.
KEPT_LOGIT_BYTES = 1e9


@dataclass(frozen=True)
class States:
    numbers: Ints  # each context's sentence number
    last: Floats  # λ(x), (contexts, width)
    head: Head

    @classmethod
    def read(cls, path: Path) -> "States":
        arrays = read_arrays(path)
        head = Head(float(arrays["scale"]), arrays["offset"], float(arrays["cap"]))
        return cls(arrays["numbers"], arrays["last"], head)

    def write(self, path: Path) -> None:
        write_arrays(path, numbers=self.numbers, last=self.last, **vars(self.head))
