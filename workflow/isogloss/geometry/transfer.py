"""Whether a direction that was found on some pairs carries over to others."""

from collections.abc import Iterable, Mapping

import numpy as np

from isogloss.geometry.arrays import Floats, Mask
from isogloss.geometry.auc import auc
from isogloss.geometry.directions import directions_without, mean_direction, random_projections


def transfer_auc(known: Floats, tested: Floats, seen: Mask, random_tokens: Floats) -> float | None:
    """Return the AUC of the `tested` differences against random ones, along the direction of `known`.

    `seen` is (tested, known). Each tested pair is projected on a direction that leaves out the known pairs
    marked in its row.
    """
    testable = ~seen.all(axis=1)
    if not testable.any():
        return None
    projections = np.einsum("ij,ij->i", tested[testable], directions_without(known, seen[testable]))
    return auc(random_projections(random_tokens, mean_direction(known)), projections)


def flipped_agreement(
    languages: Mapping[str, tuple[Floats, Floats]], cells: Iterable[tuple[str, str, Mask]]
) -> Floats:
    """Return, for each draw of signs, the mean cosine between unrelated word pairs of two languages.

    `languages` gives each language's unit differences (pairs, rank) and their signs (draws, pairs). Each cell
    gives two languages and a mask (first's pairs, second's pairs). The mask marks the pairs that share a
    meaning or a token, and these are left out.
    """
    sums = {code: signs @ differences for code, (differences, signs) in languages.items()}
    total, count = 0.0, 0
    for a, b, seen in cells:
        (ours, our_signs), (theirs, their_signs), (i, j) = languages[a], languages[b], np.nonzero(seen)
        shared = (our_signs[:, i] * their_signs[:, j]) @ np.einsum("pr,pr->p", ours[i], theirs[j])
        total, count = total + np.einsum("dr,dr->d", sums[a], sums[b]) - shared, count + int((~seen).sum())
    return np.asarray(total / max(count, 1))
