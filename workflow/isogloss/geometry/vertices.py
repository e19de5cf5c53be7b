"""The vector ℓ that represents a set of tokens, after Park et al. (2025).

`tokens` is always (n, rank), whitened and in float64.
"""

from collections.abc import Callable

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, unit

# With two tokens the Ledoit-Wolf estimate does not shrink, and has no inverse.
LEAST_TOKENS = 3


def ledoit_wolf_solve(tokens: Floats, vector: Floats) -> Floats:
    """Return S⁻¹ vector, for the Ledoit-Wolf covariance S = (1 − δ) XᵀX / n + δ v I of the centred tokens X.

    With fewer tokens than dimensions, the Woodbury identity replaces XᵀX by the smaller XXᵀ.
    """
    n, rank = tokens.shape
    centred = tokens - tokens.mean(axis=0)
    gram = (centred @ centred.T if n < rank else centred.T @ centred) / n
    variance = np.trace(gram) / rank
    squared_norm = np.vdot(gram, gram)
    spread = squared_norm - rank * variance**2
    noise = (np.mean(np.einsum("ij,ij->i", centred, centred) ** 2) - squared_norm) / n
    shrinkage = float(np.clip(noise / spread, 1e-12, 1)) if spread > 0 else 1.0
    ridge = shrinkage * variance
    system = np.multiply(gram, 1 - shrinkage, out=gram)
    system[np.diag_indices_from(system)] += ridge
    if n >= rank:
        return np.linalg.solve(system, vector)
    explained = centred.T @ np.linalg.solve(system, centred @ vector)
    solution: Floats = (vector - (1 - shrinkage) / n * explained) / ridge
    return solution


def mean_vertex(tokens: Floats) -> Floats:
    mean: Floats = tokens.mean(axis=0)
    return mean


def lda_vertex(tokens: Floats) -> Floats:
    """Return ℓ = (m·u) u, where m is the tokens' mean and u = S⁻¹m / ‖S⁻¹m‖."""
    mean = mean_vertex(tokens)
    axis = unit(ledoit_wolf_solve(tokens, mean))
    return float(mean @ axis) * axis


ESTIMATORS: dict[str, Callable[[Floats], Floats]] = {"lda": lda_vertex, "mean": mean_vertex}


def nearest_vertex(tokens: Floats, vertices: Floats) -> Ints:
    """Return the index of each token's nearest vertex among `vertices` (languages, rank)."""
    nearest: Ints = np.argmin((vertices**2).sum(axis=1) - 2 * tokens @ vertices.T, axis=1)
    return nearest
