"""The area under the ROC curve."""

import numpy as np

from isogloss.geometry.arrays import Floats


def auc(lower: Floats, higher: Floats) -> float:
    """The chance that a value of `higher` exceeds one of `lower`. A tie counts half."""
    ordered = np.sort(lower)
    below = np.searchsorted(ordered, higher, "left") + np.searchsorted(ordered, higher, "right")
    return float(below.sum() / (2 * len(lower) * len(higher)))
