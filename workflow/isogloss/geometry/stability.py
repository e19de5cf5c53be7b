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
    flipped_cosine: float  # what 5% of sign flips of the held-out pairs exceed
    p: float | None  # None with so few held-out pairs that no test could pass
    heldout_auc: float  # held-out pairs against random differences, along the training direction
    heldout_auc_low: float
    heldout_auc_high: float


def flipped_cosines(tested: Floats, direction: Floats, signs: Floats) -> Floats:
    """For each row of `signs` (draws, pairs), the cosine of `direction` with the signed sum of `tested`."""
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
    """`terms` (n, rank) sum to the held-out estimate, and `tested` are the held-out pairs' differences."""
    observed = cosine(direction, terms.sum(axis=0))
    null = flipped_cosines(terms, direction, sign_flips(len(terms), resamples, rng))
    p = p_value(observed, null) if 2.0 ** -len(terms) < LEVEL else None
    pairs, random = tested @ direction, random_projections(random_tokens, direction)
    placed = placements(pairs, random)
    auc = float(placed.mean())
    # The random differences are a sample too, and so many that their share of the error is normal.
    random_error = placements(random, pairs).std() / np.sqrt(len(random))
    draws = share_draws(placed, resamples, rng) + rng.normal(0, random_error, resamples)
    critical = float(np.quantile(null, 1 - LEVEL))
    return Stability(observed, critical, p, auc, *share_interval(auc, draws))
