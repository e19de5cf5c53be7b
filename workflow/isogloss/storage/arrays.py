"""Arrays in safetensors files, read without torch."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from isogloss.geometry.whitening import Whitening
from isogloss.storage.stand_ins import Place, locate_matrix

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<i2"}  # NumPy has no bfloat16


def write_arrays(path: Path, **arrays: ArrayLike) -> None:
    # safetensors copies the raw buffer, which scrambles an array that is not in C order.
    save_file({name: np.asarray(array, order="C") for name, array in arrays.items()}, path)


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    return load_file(path)


def read_array(path: Path, name: str) -> NDArray[Any]:
    with safe_open(path, "numpy") as file:
        array: NDArray[Any] = file.get_tensor(name)
    return array


def read_whitening(path: Path) -> Whitening:
    return Whitening(**read_arrays(path))


def map_place(place: Place) -> NDArray[Any]:
    """Memory-map a matrix. A bfloat16 matrix is returned as its bit patterns, in int16."""
    return np.asarray(np.memmap(place.file, _TYPES[place.dtype], "c", place.start, tuple(place.shape)))


def map_matrix(path: Path) -> NDArray[Any]:
    """Memory-map a stored matrix, from its model's weight files if `path` is a pointer file."""
    return map_place(locate_matrix(path))


def _widened(rows: NDArray[Any]) -> NDArray[np.float32]:
    if rows.dtype == np.int16:
        return np.left_shift(rows.view(np.uint16), 16, dtype=np.uint32).view(np.float32)
    return np.require(rows, np.float32, "A")


def read_rows(path: Path, ids: NDArray[np.int64]) -> NDArray[np.float32]:
    """Return rows `ids` of a stored matrix as float32, without loading the rest."""
    return _widened(map_matrix(path)[np.asarray(ids, dtype=np.int64)])


def row_blocks(path: Path, count: int, at_once: int = 1024) -> Iterator[NDArray[np.float32]]:
    """Yield the first `count` rows of a stored matrix as float32, in blocks of `at_once`."""
    matrix = map_matrix(path)[:count]
    for start in range(0, count, at_once):
        yield _widened(matrix[start : start + at_once])
