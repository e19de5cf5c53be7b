"""Whether a concept's direction holds on pairs that it has not seen."""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Mask, cosine
from isogloss.geometry.auc import placements
from isogloss.geometry.directions import mean_direction, random_projections
from isogloss.geometry.resampling import LEVEL, p_value, share_draws, share_interval, sign_flips


@dataclass(frozen=True)
class Stability:
    heldout_cosine: float  # between the training and the held-out estimate
    flipped_cosine: float  # the 95th percentile of that cosine when the held-out pairs' signs are flipped
    p: float | None  # None if there are too few held-out pairs for p to fall below 0.05
    heldout_auc: float  # held-out pairs against random differences, along the training direction
    heldout_auc_low: float
    heldout_auc_high: float


def flipped_cosines(tested: Floats, direction: Floats, signs: Floats) -> Floats:
    """Return the cosine of `direction` with the sum of `tested`, under each row of `signs` (draws, pairs)."""
    if len(tested) <= tested.shape[1]:
        squared_lengths = np.einsum("ij,ij->i", signs @ (tested @ tested.T), signs)
    else:
        squared_lengths = np.square(signs @ tested).sum(axis=1)
    cosines: Floats = signs @ (tested @ direction) / np.sqrt(squared_lengths.clip(min=1e-300))
    return cosines


def measure_stability(
    differences: Floats, held_out: Mask, random_tokens: Floats, resamples: int, rng: np.random.Generator
) -> Stability | None:
    if held_out.all() or not held_out.any():
        return None
    direction, tested = mean_direction(differences[~held_out]), differences[held_out].astype(np.float64)
    return held_out_stability(direction, tested, tested, random_tokens, resamples, rng)


def held_out_stability(
    direction: Floats,
    terms: Floats,
    tested: Floats,
    random_tokens: Floats,
    resamples: int,
    rng: np.random.Generator,
) -> Stability:
    """Test a training `direction` (rank,) on held-out data.

    `terms` (n, rank) sum to the held-out estimate, and `tested` (pairs, rank) are the held-out differences.
    """
    observed = cosine(direction, terms.sum(axis=0))
    null = flipped_cosines(terms, direction, sign_flips(len(terms), resamples, rng))
    p = p_value(observed, null) if 2.0 ** -len(terms) < LEVEL else None
    pairs, random = tested @ direction, random_projections(random_tokens, direction)
    placed = placements(pairs, random)
    auc = float(placed.mean())
    # The random differences are also a sample. There are enough for their error to be taken as normal.
    random_error = placements(random, pairs).std() / np.sqrt(len(random))
    draws = share_draws(placed, resamples, rng) + rng.normal(0, random_error, resamples)
    critical = float(np.quantile(null, 1 - LEVEL))
    return Stability(observed, critical, p, auc, *share_interval(auc, draws))
