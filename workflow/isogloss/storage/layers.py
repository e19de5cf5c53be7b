"""A language's hidden states by layer: the training mean and the held-out states. Layer 0 is the input."""

from pathlib import Path

from safetensors import safe_open

from isogloss.geometry.arrays import Floats, Mask
from isogloss.storage.arrays import write_arrays


def write_layers(path: Path, states: Floats, held_out: Mask) -> None:
    """Write `states`, of shape (layers, contexts, width). If either fold is empty, the file has no arrays."""
    if held_out.all() or not held_out.any():
        write_arrays(path)
    else:
        write_arrays(
            path,
            mean=states.mean(axis=1, where=~held_out[:, None], dtype=float),
            held_out=states[:, held_out],
        )


def read_training_means(path: Path) -> Floats | None:
    """Return the mean training hidden states as (layers, width), or None if a fold was empty."""
    with safe_open(path, "numpy") as file:
        means: Floats | None = file.get_tensor("mean") if file.keys() else None
    return means


def read_held_out(path: Path, layer: int) -> Floats:
    """Return one layer's held-out hidden states as (contexts, width)."""
    with safe_open(path, "numpy") as file:
        states: Floats = file.get_slice("held_out")[layer : layer + 1][0]
    return states.astype(float)


def read_layer_vectors(source: Path, target: Path) -> Floats | None:
    """Return the target's training mean minus the source's at the input of each layer: (layers, width)."""
    away, toward = read_training_means(source), read_training_means(target)
    return None if away is None or toward is None else (toward - away)[:-1]
