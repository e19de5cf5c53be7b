"""The mean and covariance of the unembedding, streamed in blocks, and the whitening that follows."""

from functools import reduce

import numpy as np
import torch

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.whitening import Whitening, from_covariance, storage_noise
from isogloss.model.products import linear

_BLOCK_ROWS = 4096
_FLOAT32_ROWS = 256  # rows in one float32 product, whose rounding error grows with their number
_PANEL_COLUMNS = 256
_MOST_ROUNDING = 1e-4  # a generous bound on any eigenvalue's relative error from float32 blocks


def mean_and_covariance(
    matrix: torch.Tensor, ids: Ints, device: torch.device, precision: torch.dtype = torch.float64
) -> tuple[Floats, Floats]:
    """Return μ (width,) and Σ (width, width) of the rows `ids`.

    Each block is multiplied in `precision`, and the blocks are summed in float64.
    """
    rows, width = torch.from_numpy(ids), matrix.shape[1]
    # Centring on a sample's mean preserves precision without a separate pass for the true mean.
    guess = matrix[rows[:: 1 + len(rows) // _BLOCK_ROWS]].to(device, precision).mean(dim=0)
    total = torch.zeros(width, dtype=torch.float64, device=device)
    scatter = torch.zeros(width, width, dtype=torch.float64, device=device)
    at_once = _FLOAT32_ROWS if precision == torch.float32 else _BLOCK_ROWS
    for chosen in rows.split(_BLOCK_ROWS):
        parts = matrix.index_select(0, chosen).to(device).split(at_once)
        columns = [part.T.contiguous().to(precision).sub_(guess[:, None]) for part in parts]
        total += sum(each.sum(dim=1) for each in columns)
        # Σ is symmetric, so the panels on and above the diagonal are enough.
        for start in range(0, width, _PANEL_COLUMNS):
            panel = slice(start, start + _PANEL_COLUMNS)
            products = (linear(each[panel], each[start:]) for each in columns)
            scatter[panel, start:] += reduce(torch.Tensor.add_, products)
    if not total.isfinite().all():
        raise UserError("The unembedding holds NaN or infinite values. Give an undamaged checkpoint.")
    shift = total / len(ids)
    scatter.triu_().div_(len(ids))
    covariance = scatter.triu(1).T.add(scatter).addr_(shift, shift, alpha=-1)
    return (guess + shift).cpu().numpy(), covariance.cpu().numpy()


def _by_cholesky(mean: Floats, covariance: Floats, least: Floats, device: torch.device) -> Whitening | None:
    """Whiten by Cholesky decomposition, which is much faster than an eigendecomposition.

    Return None unless Σ − diag(`least`) is positive definite.
    """
    matrix = torch.from_numpy(covariance).to(device)
    if torch.linalg.cholesky_ex(matrix - torch.from_numpy(least).to(device).diag()).info:
        return None
    identity = torch.eye(len(mean), dtype=matrix.dtype, device=device)
    inverse = torch.linalg.solve_triangular(
        torch.linalg.cholesky(matrix).T, identity, upper=True, out=identity
    )
    return Whitening(mean, inverse.cpu().numpy())


def estimate_whitening(matrix: torch.Tensor, ids: Ints, device: torch.device) -> tuple[Whitening, str]:
    """Return the whitening of the rows `ids`, and the precision in which the blocks were multiplied.

    A CPU uses float32, which is twice as fast. A GPU uses float64, which rules out TF32. If Σ has an
    eigenvalue small enough for rounding to matter, it is computed in float64 and eigendecomposed.
    """
    stored, blocks = torch.finfo(matrix.dtype).eps, "float32" if device.type == "cpu" else "float64"
    mean, covariance = mean_and_covariance(matrix, ids, device, getattr(torch, blocks))
    variances = np.diag(covariance)
    summing = np.finfo(np.float32).eps / _MOST_ROUNDING * variances
    solving = len(mean) * np.finfo(np.float64).eps * variances.sum()
    least = storage_noise(mean, covariance, stored) + summing + solving
    if whitening := _by_cholesky(mean, covariance, least, device):
        return whitening, blocks
    if blocks != "float64":
        mean, covariance = mean_and_covariance(matrix, ids, device)
    return from_covariance(mean, covariance, stored), "float64"
