"""One fold of a monitor's sentences in one language, with their hidden states, as a step receives it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from isogloss.geometry.arrays import Floats, Ints
from isogloss.storage.arrays import read_array
from isogloss.storage.sentence_states import read_sentence_states
from isogloss.storage.tables import read_table


@dataclass(frozen=True)
class Part:
    labels_file: Path
    states_file: Path
    texts_file: Path | None = None

    @cached_property
    def _rows(self) -> list[dict[str, str]]:
        return read_table(self.labels_file)

    def __len__(self) -> int:
        return len(self._rows)

    def column(self, name: str) -> NDArray[np.str_]:
        """Return each sentence's `place`, `group` or `label`."""
        return np.array([row[name] for row in self._rows], dtype=str)

    @cached_property
    def texts(self) -> list[str]:
        return [row["text"] for row in read_table(self.texts_file)] if self.texts_file else []

    @cached_property
    def states(self) -> dict[int, Floats]:
        """Return each layer's states, as (sentences, width)."""
        return read_sentence_states(self.states_file)

    def stored(self, name: str) -> Ints:
        """Return each sentence's count of `tokens` or of `unknown` ones, or the model's `room`."""
        return read_array(self.states_file, name)
