"""Whether a direction that was found on some pairs carries over to others."""

import numpy as np

from isogloss.geometry.arrays import Floats, Mask
from isogloss.geometry.auc import auc
from isogloss.geometry.directions import directions_without, mean_direction, random_projections


def transfer_auc(known: Floats, tested: Floats, seen: Mask, random_tokens: Floats) -> float | None:
    """AUC of the `tested` differences against random ones, along the direction of the `known` differences.

    Each tested pair meets a direction made without the known pairs that its row of `seen` marks.
    """
    testable = ~seen.all(axis=1)
    if not testable.any():
        return None
    projections = np.einsum("ij,ij->i", tested[testable], directions_without(known, seen[testable]))
    return auc(random_projections(random_tokens, mean_direction(known)), projections)
