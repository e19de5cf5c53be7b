"""What a forward pass over a language's contexts hands on."""

from dataclasses import dataclass
from pathlib import Path

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import Head
from isogloss.storage.arrays import read_arrays, write_arrays

# Base logits are not stored. They follow from the states, and a worker on the CPU keeps so many in memory.
KEPT_LOGIT_BYTES = 1e9


@dataclass(frozen=True)
class States:
    numbers: Ints  # of the contexts' sentences
    last: Floats  # λ(x), (contexts, width)
    head: Head

    @classmethod
    def read(cls, path: Path) -> "States":
        arrays = read_arrays(path)
        head = Head(float(arrays["scale"]), arrays["offset"], float(arrays["cap"]))
        return cls(arrays["numbers"], arrays["last"], head)

    def write(self, path: Path) -> None:
        write_arrays(path, numbers=self.numbers, last=self.last, **vars(self.head))
