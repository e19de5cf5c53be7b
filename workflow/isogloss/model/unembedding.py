"""The unembedding as a tensor, used a block of rows at a time so that memory stays bounded."""

import math
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from safetensors.torch import save_file

from isogloss.geometry.head import Head
from isogloss.model.products import linear
from isogloss.storage.arrays import map_matrix
from isogloss.storage.stand_ins import BFLOAT16_BITS, MATRIX


def write_unembedding(path: Path, matrix: torch.Tensor) -> None:
    bits = matrix.dtype == torch.bfloat16
    save_file({BFLOAT16_BITS: matrix.view(torch.int16)} if bits else {MATRIX: matrix}, path)


def as_tensor(mapped: NDArray[Any]) -> torch.Tensor:
    """Return a mapped matrix as a tensor. It is copied only if its file does not align it, as torch needs."""
    matrix = torch.from_numpy(mapped if mapped.flags.aligned else mapped.copy())
    return matrix.view(torch.bfloat16) if matrix.dtype == torch.int16 else matrix


def read_unembedding(path: Path) -> torch.Tensor:
    return as_tensor(map_matrix(path))


def rows_at_once(matrix: torch.Tensor, device: torch.device) -> int:
    """Return a block size that fits in a CPU's cache, or that keeps a GPU busy."""
    return max(1, (1 << 24 if device.type == "cuda" else 1 << 18) // matrix.shape[1])


def project(matrix: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
    """Return γ(y)·v for `vectors` (n, width) and every row, as (n, rows), in the vectors' type and device."""
    products = vectors.new_empty(len(vectors), len(matrix))
    # With many vectors the cache matters less than the shape of the product.
    step = max(rows_at_once(matrix, vectors.device), 8 * len(vectors))
    room = vectors.new_empty(step, matrix.shape[1])
    for block, own in zip(matrix.split(step), products.split(step, dim=1), strict=True):
        rows = block.to(vectors.device)
        own.copy_(linear(vectors, rows if rows.dtype == room.dtype else room[: len(rows)].copy_(rows)))
    return products


def uncapped_logits(head: Head, matrix: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
    """Return scale · γλ + offset without the padding rows, as (contexts, vocabulary)."""
    offset = torch.from_numpy(head.offset).to(states.device)
    return project(matrix[: len(offset)], states).mul_(head.scale).add_(offset)


def capped(logits: torch.Tensor, cap: float) -> torch.Tensor:
    return logits if math.isinf(cap) else cap * torch.tanh(logits / cap)
