"""Student's t and the correction for many tests. Not in `resampling`, as SciPy is slow to import."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from isogloss.geometry.arrays import Floats, Mask


def normal_p_value(observed: float, null: Floats) -> float:
    """Two-sided, for a statistic whose null is normal round 0: finer than a few draws could count."""
    t = abs(observed) / np.sqrt(np.mean(null**2))
    return float(2 * stats.t.sf(t, len(null)))


def beyond_shuffles(cosines: Floats, shuffled: Floats, predicted: Floats) -> float:
    """One-sided p that `cosines` (n,) covary with `predicted` more than those of `shuffled` (draws, n) do."""
    centred = predicted - predicted.mean()
    observed = float(cosines @ centred)
    tail = normal_p_value(observed, shuffled @ centred) / 2
    return tail if observed > 0 else 1 - tail


def sign_test(found: Mask, control: Mask) -> float:
    """One-sided p that `found` holds more often than `control`, from the cases on which they differ."""
    wins, losses = int((found & ~control).sum()), int((control & ~found).sum())
    return float(stats.binom.sf(wins - 1, wins + losses, 0.5))


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    """q for each p: the false discovery rate at which it is first accepted. None is no test."""
    adjusted = iter(stats.false_discovery_control([p for p in p_values if p is not None]))
    return [None if p is None else float(next(adjusted)) for p in p_values]
