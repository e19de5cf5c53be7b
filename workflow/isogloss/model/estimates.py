"""Reads and writes the estimates that the `direction` step passes to later steps."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TypeVar

from numpy.typing import ArrayLike

from isogloss.data.pairs import read_pairs
from isogloss.geometry.arrays import Floats, unit
from isogloss.geometry.directions import mean_direction
from isogloss.geometry.weighting import Weighting
from isogloss.seeds import TRAINING
from isogloss.storage.arrays import read_array, read_arrays, write_arrays


@dataclass(frozen=True)
class Estimate:
    unembedding: Floats  # γ̄ from all pairs, (width,)
    whitened: Floats  # ḡ from all pairs, (rank,)
    leave_one_out: Floats  # (pairs,)
    random: Floats  # projections of random differences


Part = TypeVar("Part", Estimate, Weighting)


def write_estimate(path: Path, estimate: Estimate | None, **more: ArrayLike) -> None:
    """Write the estimate's arrays beside `more`. A concept with too few pairs has no estimate."""
    write_arrays(path, **(vars(estimate) if estimate else {}), **more)


def _read_part(kind: type[Part], path: Path) -> Part | None:
    arrays, names = read_arrays(path), [field.name for field in fields(kind)]
    return kind(*(arrays[name] for name in names)) if names[0] in arrays else None


def read_estimate(path: Path) -> Estimate | None:
    return _read_part(Estimate, path)


def read_weighting(path: Path) -> Weighting | None:
    """Return the concept's token weighting, or None if it is made of single-token word pairs."""
    return _read_part(Weighting, path)


def read_estimates(paths: Mapping[str, Path]) -> dict[str, Estimate]:
    """Return the estimates by concept, leaving out concepts that have none."""
    return {concept: estimate for concept, path in paths.items() if (estimate := read_estimate(path))}


def read_training_direction(estimate: Path, pairs: Path, differences: Path) -> Floats | None:
    """Return ḡ from the training fold, which all steering uses, or None if there are too few pairs."""
    training = [pair.fold == TRAINING for pair in read_pairs(pairs)]
    if read_estimate(estimate) is None or not any(training):
        return None
    if read_weighting(estimate):
        return unit(read_array(estimate, "training"))
    return mean_direction(read_array(differences, "whitened")[training])
