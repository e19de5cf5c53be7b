"""How well a score separates two samples: the area under the ROC curve, and the standardised gap."""

import numpy as np

from isogloss.geometry.arrays import Floats


def placements(values: Floats, among: Floats) -> Floats:
    """Return, for each value, the share of `among` that lies below it. A tie counts half."""
    ordered = np.sort(among)
    below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return below / (2 * len(among))


def auc(lower: Floats, higher: Floats) -> float:
    """Return the probability that a value of `higher` exceeds a value of `lower`."""
    return float(placements(higher, lower).mean())


def separation(lower: Floats, higher: Floats) -> Floats:
    """Return (mean(higher) − mean(lower)) / √((var(lower) + var(higher)) / 2), along the first axis.

    Unlike the AUC, this keeps growing once the samples no longer overlap.
    """
    spread = np.sqrt((lower.var(axis=0) + higher.var(axis=0)) / 2)
    gaps: Floats = (higher.mean(axis=0) - lower.mean(axis=0)) / np.maximum(spread, 1e-30)
    return gaps
