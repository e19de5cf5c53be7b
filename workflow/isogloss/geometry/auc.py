"""The area under the ROC curve."""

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
