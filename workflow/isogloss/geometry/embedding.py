"""A 2-D map that keeps neighbours together: t-SNE (van der Maaten and Hinton 2008), with a fixed start."""

import numpy as np

from isogloss.geometry.arrays import Floats

_MOST_NEIGHBOURS = 20  # the perplexity
_STEPS, _EARLY_STEPS = 600, 150


def _affinities(distances: Floats) -> Floats:
    """Return t-SNE's joint probabilities (points, points), with each kernel's width found by bisection."""
    count = len(distances)
    others = 1 - np.eye(count)
    gaps = (distances - np.where(others, distances, np.inf).min(axis=1, keepdims=True)) * others
    wanted = np.log(min(_MOST_NEIGHBOURS, count / 2))
    low, high = np.full((count, 1), -10.0), np.full((count, 1), 15.0)
    for _ in range(40):
        middle = (low + high) / 2
        shares = np.exp(-np.exp(middle) * gaps) * others
        shares /= shares.sum(axis=1, keepdims=True)
        too_wide = -(shares * np.log(shares + 1e-300)).sum(axis=1, keepdims=True) > wanted
        low, high = np.where(too_wide, middle, low), np.where(too_wide, high, middle)
    affinities: Floats = (shares + shares.T) / (2 * count)
    return affinities


def flat_map(distances: Floats) -> Floats:
    """Return coordinates (points, 2) for `distances` (points, points), given at least two points.

    The descent starts from the first two principal axes, so the result needs no seed.
    """
    count = len(distances)
    centring = np.eye(count) - 1 / count
    axes = np.linalg.eigh(centring @ distances @ centring)[1][:, :2]
    points: Floats = 0.01 * axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    wanted, speed = _affinities(distances), np.zeros((count, 2))
    for step in range(_STEPS):
        nearness = (1 - np.eye(count)) / (1 + ((points[:, None] - points) ** 2).sum(axis=-1))
        pulls = ((4 if step < _EARLY_STEPS else 1) * wanted - nearness / nearness.sum()) * nearness
        speed = 0.8 * speed - count / 4 * (pulls.sum(axis=1, keepdims=True) * points - pulls @ points)
        points = points + speed
    return points
