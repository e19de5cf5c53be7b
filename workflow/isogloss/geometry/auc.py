"""How well a score parts two samples: the area under the ROC curve, and their separation."""

import numpy as np

from isogloss.geometry.arrays import Floats


def placements(values: Floats, among: Floats) -> Floats:
    """The share of `among` that lies below each value. A tie counts half."""
    ordered = np.sort(among)
    below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return below / (2 * len(among))


def auc(lower: Floats, higher: Floats) -> float:
    """The chance that a value of `higher` exceeds one of `lower`."""
    return float(placements(higher, lower).mean())


def separation(lower: Floats, higher: Floats) -> Floats:
    """The gap between the two means along the first axis, in standard deviations. It has no ceiling."""
    spread = np.sqrt((lower.var(axis=0) + higher.var(axis=0)) / 2)
    gaps: Floats = (higher.mean(axis=0) - lower.mean(axis=0)) / np.maximum(spread, 1e-30)
    return gaps
