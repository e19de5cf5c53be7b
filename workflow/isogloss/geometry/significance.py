"""Parametric tests and the false discovery rate, kept out of `resampling` as SciPy is slow to import."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from isogloss.geometry.arrays import Floats, Mask


def normal_p_value(observed: float, null: Floats) -> float:
    """Return the two-sided p of a statistic whose null distribution is normal with mean 0.

    The draws in `null` only estimate the variance, so p can be smaller than counting them would allow.
    """
    t = abs(observed) / np.sqrt(np.mean(null**2))
    return float(2 * stats.t.sf(t, len(null)))


def beyond_shuffles(cosines: Floats, shuffled: Floats, predicted: Floats) -> float:
    """Return the one-sided p that `cosines` (n,) covary with `predicted` more than `shuffled` (draws, n)."""
    centred = predicted - predicted.mean()
    observed = float(cosines @ centred)
    tail = normal_p_value(observed, shuffled @ centred) / 2
    return tail if observed > 0 else 1 - tail


def sign_test(found: Mask, control: Mask) -> float:
    """Return the one-sided p that `found` is true more often than `control`, from the discordant cases."""
    wins, losses = int((found & ~control).sum()), int((control & ~found).sum())
    return float(stats.binom.sf(wins - 1, wins + losses, 0.5))


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    """Return each p's q, the false discovery rate at which it is first significant. None stays None."""
    adjusted = iter(stats.false_discovery_control([p for p in p_values if p is not None]))
    return [None if p is None else float(next(adjusted)) for p in p_values]
