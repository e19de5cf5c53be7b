"""Randomness that depends on the seed and a job's own labels, never on the rest of the study."""

import hashlib
import json
from functools import cache

import numpy as np

TRAINING = "train"
HELD_OUT = "heldout"
TRAINING_SHARE = 0.7


def stable_hash(*labels: str | int) -> int:
    """Return a 64-bit hash of the labels that is the same in every process and on every machine."""
    return int.from_bytes(hashlib.sha256(json.dumps(labels).encode()).digest()[:8])


def generator(seed: int, *labels: str | int) -> np.random.Generator:
    return np.random.default_rng(stable_hash(seed, *labels))


def fold(seed: int, item: str | int) -> str:
    """Assign a meaning or a sentence number to the training or held-out fold, alike in every language."""
    return TRAINING if stable_hash(seed, "fold", item) / 2**64 < TRAINING_SHARE else HELD_OUT


@cache
def token_fold(seed: int, token: int) -> str:
    """Assign a token to the training or held-out fold, alike in every language."""
    return fold(seed, f"token {token}")
