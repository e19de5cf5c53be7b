"""A language's states by layer: their training mean, and the held-out ones. Layer 0 is the embedding."""

from pathlib import Path

from safetensors import safe_open

from isogloss.geometry.arrays import Floats, Mask
from isogloss.storage.arrays import write_arrays


def write_layers(path: Path, states: Floats, held_out: Mask) -> None:
    """`states` is (layers, contexts, width). With an empty fold there is nothing to keep."""
    if held_out.all() or not held_out.any():
        write_arrays(path)
    else:
        write_arrays(
            path,
            mean=states.mean(axis=1, where=~held_out[:, None], dtype=float),
            held_out=states[:, held_out],
        )


def read_training_means(path: Path) -> Floats | None:
    """(layers, width)."""
    with safe_open(path, "numpy") as file:
        means: Floats | None = file.get_tensor("mean") if file.keys() else None
    return means


def read_held_out(path: Path, layer: int) -> Floats:
    """(contexts, width)."""
    with safe_open(path, "numpy") as file:
        states: Floats = file.get_slice("held_out")[layer : layer + 1][0]
    return states.astype(float)


def read_layer_vectors(source: Path, target: Path) -> Floats | None:
    """(layers, width): the target's training mean less the source's, where it enters each layer."""
    away, toward = read_training_means(source), read_training_means(target)
    return None if away is None or toward is None else (toward - away)[:-1]
