"""The model's output head, which turns a hidden state into logits."""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints


@dataclass(frozen=True)
class Head:
    """logits = soft_cap(scale · γλ + offset)."""

    scale: float
    offset: Floats  # (vocabulary,)
    cap: float  # infinite where the model has none

    def uncapped_logits(self, states: Floats, rows: Floats, ids: Ints) -> Floats:
        """Return logits (contexts, tokens) from `states` (contexts, width) and `rows` (tokens, width)."""
        return self.scale * (states.astype(np.float64) @ rows.T) + self.offset[ids]


def soft_cap(logits: Floats, cap: float) -> Floats:
    return logits if np.isinf(cap) else cap * np.tanh(logits / cap)


def logit_shift(uncapped: Floats, change: Floats, cap: float) -> Floats:
    """Return each token's mean logit shift over contexts, when `change` (tokens,) is added before the cap.

    `uncapped` is (contexts, tokens). The difference between two tokens' shifts is the shift of their
    log-odds.
    """
    shift: Floats = (soft_cap(uncapped + change, cap) - soft_cap(uncapped, cap)).mean(axis=0)
    return shift
