"""Whether a direction that was found on some pairs carries over to others."""

from collections.abc import Iterable, Mapping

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


def flipped_agreement(
    languages: Mapping[str, tuple[Floats, Floats]], cells: Iterable[tuple[str, str, Mask]]
) -> Floats:
    """For each row of signs, the mean cosine of one language's pair with an unseen pair of another.

    A language has its unit differences (pairs, rank) and their signs (draws, pairs). A cell names two
    languages, and marks (first's pairs, second's pairs) those that share a meaning or a token.
    """
    sums = {code: signs @ differences for code, (differences, signs) in languages.items()}
    total, count = 0.0, 0
    for a, b, seen in cells:
        (ours, our_signs), (theirs, their_signs), (i, j) = languages[a], languages[b], np.nonzero(seen)
        shared = (our_signs[:, i] * their_signs[:, j]) @ np.einsum("pr,pr->p", ours[i], theirs[j])
        total, count = total + np.einsum("dr,dr->d", sums[a], sums[b]) - shared, count + int((~seen).sum())
    return np.asarray(total / max(count, 1))
