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
        """(n, width) unembedding rows to (n, rank)."""
        return (rows.astype(np.float64) - self.mean) @ self.transform

    def push(self, direction: Floats) -> Floats:
        """λ̄ = Σ⁻¹γ̄, the vector to add to a state, from the whitened direction ḡ."""
        return self.transform @ direction


def storage_noise(mean: Floats, covariance: Floats, storage_epsilon: float) -> Floats:
    """For each column, twice the most variance that rounding adds: storing x adds at most (εx)² / 12."""
    return storage_epsilon**2 / 6 * (np.diag(covariance) + mean**2)


def from_covariance(mean: Floats, covariance: Floats, storage_epsilon: float) -> Whitening:
    """Whitening for the directions in which the rows vary by more than storage's or the solver's rounding."""
    variances, axes = np.linalg.eigh(covariance)
    solver_noise = len(mean) * np.finfo(np.float64).eps * variances[-1]
    kept = variances > np.maximum(storage_noise(mean, covariance, storage_epsilon) @ axes**2, solver_noise)
    return Whitening(mean, axes[:, kept] / np.sqrt(variances[kept]))
