"""The causal inner product, as a change of coordinates."""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats


@dataclass(frozen=True)
class Whitening:
    """g(y) = Σ^(-1/2) (γ(y) − μ), the paper's equation 5, in the basis of Σ's eigenvectors.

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


def from_covariance(mean: Floats, covariance: Floats, storage_epsilon: float) -> Whitening:
    """Whitening for the directions in which the rows vary by more than rounding.

    Storing a value x adds a variance of at most (εx)² / 12, and the decomposition adds its own error.
    """
    variances, axes = np.linalg.eigh(covariance)
    mean_squares = np.diag(covariance) + mean**2
    storage_noise = storage_epsilon**2 / 12 * (mean_squares @ axes**2)
    solver_noise = len(mean) * np.finfo(np.float64).eps * variances[-1]
    kept = variances > np.maximum(2 * storage_noise, solver_noise)
    return Whitening(mean, axes[:, kept] / np.sqrt(variances[kept]))
