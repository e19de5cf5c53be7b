"""The unembedding as a tensor, used a block of rows at a time so that memory stays bounded."""

from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from isogloss.storage.arrays import BFLOAT16_BITS, MATRIX

_BLOCK_VALUES = 1 << 22


def write_unembedding(path: Path, matrix: torch.Tensor) -> None:
    bits = matrix.dtype == torch.bfloat16
    save_file({BFLOAT16_BITS: matrix.view(torch.int16)} if bits else {MATRIX: matrix}, path)


def read_unembedding(path: Path) -> torch.Tensor:
    """Mapped from the file, not copied."""
    ((name, matrix),) = load_file(path).items()
    return matrix.view(torch.bfloat16) if name == BFLOAT16_BITS else matrix


def row_blocks(matrix: torch.Tensor, device: torch.device, dtype: torch.dtype) -> Iterator[torch.Tensor]:
    for block in matrix.split(max(1, _BLOCK_VALUES // matrix.shape[1])):
        yield block.to(device).to(dtype)


def project(matrix: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
    """γ(y)·v for `vectors` (n, width) and every row: (n, rows), in their precision and on their device."""
    return torch.cat(
        [vectors @ block.T for block in row_blocks(matrix, vectors.device, vectors.dtype)], dim=1
    )
