"""The causal inner product, as a change of coordinates."""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats


@dataclass(frozen=True)
class Whitening:
    """g(y) = Σ^(-1/2) (γ(y) − μ), the paper's equation 5, up to a rotation that changes no result.

    The dot product of two whitened differences is then aᵀ Σ⁻¹ b, its equation 2.
    """

    mean: Floats  # (width,)
    transform: Floats  # (width, rank)

    def whiten(self, rows: Floats) -> Floats:
        """Map unembedding rows (n, width) to whitened coordinates (n, rank)."""
        return (rows.astype(np.float64) - self.mean) @ self.transform

    def push(self, direction: Floats) -> Floats:
        """Return the steering vector λ̄ = Σ⁻¹γ̄ (width,) for the whitened direction ḡ (rank,)."""
        return self.transform @ direction


def storage_noise(mean: Floats, covariance: Floats, storage_epsilon: float) -> Floats:
    """Return twice the largest variance that rounding adds to each column.

    Storing x adds up to (εx)² / 12.
    """
    return storage_epsilon**2 / 6 * (np.diag(covariance) + mean**2)


def from_covariance(mean: Floats, covariance: Floats, storage_epsilon: float) -> Whitening:
    """Return the whitening, dropping directions whose variance is within storage or solver rounding error."""
    variances, axes = np.linalg.eigh(covariance)
    solver_noise = len(mean) * np.finfo(np.float64).eps * variances[-1]
    kept = variances > np.maximum(storage_noise(mean, covariance, storage_epsilon) @ axes**2, solver_noise)
    return Whitening(mean, axes[:, kept] / np.sqrt(variances[kept]))
