"""What a direction job hands on."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats
from isogloss.geometry.directions import mean_direction
from isogloss.seeds import TRAINING
from isogloss.storage.arrays import read_array, read_arrays, write_arrays


@dataclass(frozen=True)
class Estimate:
    unembedding: Floats  # γ̄ from all pairs, (width,)
    whitened: Floats  # ḡ from all pairs, (rank,)
    leave_one_out: Floats  # (pairs,)
    random: Floats  # projections of random differences


def write_estimate(path: Path, estimate: Estimate | None) -> None:
    """A concept with too few pairs has none."""
    write_arrays(path, **(vars(estimate) if estimate else {}))


def read_estimate(path: Path) -> Estimate | None:
    arrays = read_arrays(path)
    return Estimate(**arrays) if arrays else None


def read_estimates(paths: Mapping[str, Path]) -> dict[str, Estimate]:
    """Those of the concepts that have one."""
    return {concept: estimate for concept, path in paths.items() if (estimate := read_estimate(path))}


def read_training_direction(estimate: Path, pairs: Path, differences: Path) -> Floats | None:
    """ḡ from the training fold, which every push uses. None for a concept with too few pairs."""
    training = [pair.fold == TRAINING for pair in read_pairs(pairs)]
    if read_estimate(estimate) is None or not any(training):
        return None
    return mean_direction(read_array(differences, "whitened")[training])
