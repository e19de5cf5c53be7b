"""Concept directions from counterfactual pairs.

`differences` is always (pairs, rank): g(target) − g(source) for each pair.
"""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Mask, unit


@dataclass(frozen=True)
class ConceptDirection:
    unembedding: Floats  # γ̄, (width,)
    whitened: Floats  # ḡ, (rank,), of length 1


def concept_direction(raw_differences: Floats, differences: Floats) -> ConceptDirection:
    """Compute the paper's equation 4: γ̄ = γ̃ / √⟨γ̃, γ̃⟩, with γ̃ the mean of `raw_differences` (pairs,
    width).
    """
    mean = differences.mean(axis=0, dtype=np.float64)
    causal_norm = np.linalg.norm(mean)
    return ConceptDirection(raw_differences.mean(axis=0, dtype=np.float64) / causal_norm, mean / causal_norm)


def mean_direction(differences: Floats) -> Floats:
    """Return ḡ (rank,), the mean of the differences at unit length."""
    return unit(differences.sum(axis=0, dtype=np.float64))


def leave_one_out(differences: Floats) -> Floats:
    """Return each pair's projection on the direction of all the other pairs, as (pairs,).

    For a difference d and the sum s of all differences, that is d·(s − d) / ‖s − d‖.
    """
    rows = np.asarray(differences, dtype=np.float64)
    total = rows.sum(axis=0)
    along, own = rows @ total, np.einsum("ij,ij->i", rows, rows)
    rest = total @ total - 2 * along + own  # ‖total − row‖²
    # Where the other pairs nearly cancel, `rest` has lost its precision, so those are computed directly.
    frail = rest <= 1e-6 * own
    projections: Floats = (along - own) / np.sqrt(np.where(frail, 1, rest))
    projections[frail] = np.einsum("ij,ij->i", rows[frail], unit(total - rows[frail]))
    return projections


def directions_without(differences: Floats, excluded: Mask) -> Floats:
    """Return (n, rank): for each row of `excluded` (n, pairs), the direction of the unmarked pairs."""
    return unit((~excluded).astype(np.float64) @ differences)


def random_projections(random_tokens: Floats, direction: Floats) -> Floats:
    """Pair up `random_tokens` (n, rank), and project each pair's difference on `direction` (rank,)."""
    projected = random_tokens @ direction
    half = len(projected) // 2
    return projected[:half] - projected[half : 2 * half]


def cosine_matrix(directions: Floats) -> Floats:
    """Return the cosines (n, n) between `directions` (n, dimensions).

    For whitened directions this is the paper's equation 3. For raw ones it is the Euclidean cosine.
    """
    return np.clip(unit(directions) @ unit(directions).T, -1, 1)
