"""The mean and covariance of the unembedding, streamed in blocks."""

from collections.abc import Iterator

import torch

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats, Ints

_BLOCK_ROWS = 1024
_PANEL_COLUMNS = 256


def _blocks(matrix: torch.Tensor, ids: Ints, device: torch.device) -> Iterator[torch.Tensor]:
    for block in torch.from_numpy(ids).split(_BLOCK_ROWS):
        yield matrix.index_select(0, block).to(device).double()


def mean_and_covariance(matrix: torch.Tensor, ids: Ints, device: torch.device) -> tuple[Floats, Floats]:
    """μ (width,) and Σ (width, width) over the rows `ids`, divided by their count, in float64."""
    width = matrix.shape[1]
    mean = torch.stack([block.sum(dim=0) for block in _blocks(matrix, ids, device)]).sum(dim=0) / len(ids)
    if not mean.isfinite().all():
        raise UserError("The unembedding holds NaN or infinite values. Give an undamaged checkpoint.")
    scatter = torch.zeros(width, width, dtype=torch.float64, device=device)
    for block in _blocks(matrix, ids, device):
        block -= mean
        # Σ is symmetric, so the panels on and above the diagonal are enough.
        for start in range(0, width, _PANEL_COLUMNS):
            panel = slice(start, start + _PANEL_COLUMNS)
            scatter[panel, start:].addmm_(block[:, panel].T, block[:, start:])
    covariance = (scatter.triu() + scatter.triu(1).T) / len(ids)
    return mean.cpu().numpy(), covariance.cpu().numpy()
