"""Permutation tests and bootstrap intervals."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from isogloss.geometry.arrays import Floats, Ints

LEVEL = 0.05
_TIE = 1e-9


def p_value(observed: float, null: Floats) -> float:
    """Return the one-sided permutation p. The observation counts as a draw, so p is never 0."""
    return float((1 + (null >= observed - _TIE).sum()) / (1 + len(null)))


def _distinct_orders(labels: list[int]) -> Iterator[list[int]]:
    if not labels:
        yield []
    for label in sorted(set(labels)):
        place = labels.index(label)
        yield from ([label, *rest] for rest in _distinct_orders(labels[:place] + labels[place + 1 :]))


def rearrangements(labels: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Return other orders of `labels` as rows: all if at most `count` exist, else `count` random ones."""
    if len(labels) < 2:
        return np.zeros((0, len(labels)), dtype=np.int64)
    repeats = math.prod(map(math.factorial, np.bincount(labels).tolist()))
    if math.factorial(len(labels)) // repeats - 1 > count:
        return rng.permuted(np.tile(labels, (count, 1)), axis=1)
    others = [order for order in _distinct_orders(labels.tolist()) if order != labels.tolist()]
    return np.array(others, dtype=np.int64).reshape(len(others), len(labels))


def sign_flips(size: int, count: int, rng: np.random.Generator) -> Floats:
    """Return rows of `size` signs: all with a minus if at most `count` exist, else `count` random ones."""
    if 2**size - 1 <= count:
        return np.array(list(product([1.0, -1.0], repeat=size)))[1:]
    return rng.choice([-1.0, 1.0], (count, size))


def bootstrap_weights(count: int, size: int, rng: np.random.Generator) -> Floats:
    """Return Bayesian bootstrap weights (count, size), with each row summing to 1.

    Rubin's weights are never zero, so no draw leaves a small sample empty.
    """
    weights = rng.standard_exponential((count, size))
    normalised: Floats = weights / weights.sum(axis=1, keepdims=True)
    return normalised


def share_draws(values: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Return `count` bootstrap means of values in [0, 1].

    Half an observation is added at 0 and at 1, so that 4 successes out of 4 still give an interval.
    """
    distinct, counts = np.unique(np.asarray(values, dtype=np.float64), return_counts=True)
    draws: Floats = rng.dirichlet([*counts, 0.5, 0.5], count) @ np.array([*distinct, 0, 1])
    return draws


def share_interval(estimate: float, draws: Floats) -> tuple[float, float]:
    """Return the middle 95% of the draws, clipped to [0, 1] and widened to include the estimate."""
    low, high = np.quantile(draws.clip(0, 1), [LEVEL / 2, 1 - LEVEL / 2])
    return min(float(low), estimate), max(float(high), estimate)


def normal_interval(estimate: float, draws: Floats) -> tuple[float, float]:
    """Return the 95% interval estimate ± 1.96 · std(draws).

    Percentiles would be off centre, because resampling adds noise, which biases a cosine.
    """
    reach = 1.96 * float(draws.std())
    return estimate - reach, estimate + reach


def correlation(one: Floats, other: Floats) -> float | None:
    """Return Pearson's r, or None if there are fewer than three points or either side is constant."""
    if len(one) < 3 or min(np.ptp(one), np.ptp(other)) < _TIE:
        return None
    return float(np.corrcoef(one, other)[0, 1])
