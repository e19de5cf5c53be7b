"""The mean and covariance of the unembedding, streamed in blocks, and the whitening that follows."""

import numpy as np
import torch

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.whitening import Whitening, from_covariance

_BLOCK_ROWS = 2048
_PANEL_COLUMNS = 256
_MOST_ROUNDING = 1e-4  # a generous bound on any eigenvalue's relative error from float32 blocks


def mean_and_covariance(
    matrix: torch.Tensor, ids: Ints, device: torch.device, precision: torch.dtype = torch.float64
) -> tuple[Floats, Floats]:
    """μ (width,) and Σ (width, width) over the rows `ids`.

    Blocks are taken in `precision`, and summed in float64.
    """
    rows, width = torch.from_numpy(ids), matrix.shape[1]
    # Centring on a sample's mean keeps the digits, and saves a pass for the true one.
    guess = matrix[rows[:: 1 + len(rows) // _BLOCK_ROWS]].to(device, precision).mean(dim=0)
    total = torch.zeros(width, dtype=torch.float64, device=device)
    scatter = torch.zeros(width, width, dtype=torch.float64, device=device)
    room = torch.empty(_BLOCK_ROWS, width, dtype=precision, device=device)
    for chosen in rows.split(_BLOCK_ROWS):
        block = room[: len(chosen)].copy_(matrix.index_select(0, chosen)).sub_(guess)
        total += block.sum(dim=0)
        # Σ is symmetric, so the panels on and above the diagonal are enough.
        for start in range(0, width, _PANEL_COLUMNS):
            panel = slice(start, start + _PANEL_COLUMNS)
            scatter[panel, start:] += block[:, panel].T @ block[:, start:]
    if not total.isfinite().all():
        raise UserError("The unembedding holds NaN or infinite values. Give an undamaged checkpoint.")
    shift = total / len(ids)
    scatter.triu_().div_(len(ids))
    covariance = scatter.triu(1).T.add(scatter).addr_(shift, shift, alpha=-1)
    return (guess + shift).cpu().numpy(), covariance.cpu().numpy()


def estimate_whitening(matrix: torch.Tensor, ids: Ints, device: torch.device) -> tuple[Whitening, str]:
    """Also returns the precision of the blocks.

    On a CPU float32 is twice as fast, and it is kept unless Σ has an eigenvalue small enough to feel its
    rounding. A GPU takes float64 at once, so TF32 never enters.
    """
    stored = torch.finfo(matrix.dtype).eps
    if device.type == "cpu":
        mean, covariance = mean_and_covariance(matrix, ids, device, torch.float32)
        whitening = from_covariance(mean, covariance, stored)
        rounding = np.finfo(np.float32).eps * (np.diag(covariance) @ whitening.transform**2)
        if len(rounding) == len(mean) and rounding.max() < _MOST_ROUNDING:
            return whitening, "float32"
    return from_covariance(*mean_and_covariance(matrix, ids, device), stored), "float64"
