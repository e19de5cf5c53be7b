"""Tests whether a measure follows a similarity S between languages, by permuting the languages.

`ends` is always (contrasts, 2): the indices in S of the source and target of each language pair. `orders` is
(permutations, languages).
"""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.resampling import correlation, p_value

_LEAST_LANGUAGES = 5  # four languages pair up in only three ways, so p could never fall below 0.05


@dataclass(frozen=True)
class Agreement:
    r: float | None
    p: float | None
    n: int


def complete_languages(similarity: Floats) -> Ints:
    """Return languages among which no similarity is NaN, by dropping those with the most NaNs first."""
    kept = np.arange(len(similarity))
    while (gaps := np.isnan(similarity[np.ix_(kept, kept)]).sum(axis=1)).any():
        kept = np.delete(kept, gaps.argmax())
    return kept


def disjoint_pairs(cosines: Floats, ends: Ints) -> tuple[Ints, Ints]:
    """Return the indices of every two language pairs that have a cosine and no language in common."""
    sharing = (ends[:, None, :, None] == ends[None, :, None, :]).any(axis=(2, 3))
    one, other = np.nonzero(np.triu(~sharing & ~np.isnan(cosines)))
    return one, other


def unexplained_cosines(cosines: Floats, control: Floats, ends: Ints) -> Floats:
    """Return the residuals of `cosines` regressed on `control`, fitted on pairs with no shared language."""
    at = disjoint_pairs(cosines + control, ends)
    terms = np.column_stack([np.ones(len(at[0])), control[at]])
    offset, slope = np.linalg.lstsq(terms, cosines[at])[0]
    return np.asarray(cosines - offset - slope * control)


def predicted_overlap(similarity: Floats, one: Ints, other: Ints) -> Floats:
    """Return S(b,d) + S(a,c) − S(a,d) − S(b,c), for each a→b in `one` and c→d in `other`."""
    (a, b), (c, d) = one.T, other.T
    predicted: Floats = similarity[b, d] + similarity[a, c] - similarity[a, d] - similarity[b, c]
    return predicted


def similarity_test(cosines: Floats, ends: Ints, similarity: Floats, orders: Ints) -> Agreement:
    """Test whether `cosines` (contrasts, contrasts) correlate with the overlap that S predicts.

    The cosines must be cross-fitted. Plain ones correlate with any similarity through shared tokens alone.
    """
    one, other = disjoint_pairs(cosines, ends)
    observed = cosines[one, other]
    r = correlation(predicted_overlap(similarity, ends[one], ends[other]), observed)
    if r is None:
        return Agreement(None, None, len(one))
    if len(np.unique([ends[one], ends[other]])) < _LEAST_LANGUAGES:
        return Agreement(r, None, len(one))
    # The covariance is linear in S, so a permutation costs one sum over languages, not one over contrasts.
    weights = np.zeros_like(similarity)
    for mine, theirs in np.ndindex(2, 2):
        sign = 1 if mine == theirs else -1
        np.add.at(weights, (ends[one, mine], ends[other, theirs]), sign * (observed - observed.mean()))
    null = np.tensordot(similarity[orders[:, :, None], orders[:, None, :]], weights)
    return Agreement(r, p_value(float(np.vdot(similarity, weights)), null), len(one))


def _against_permuted(r: float | None, null: list[float | None], n: int) -> Agreement:
    drawn = np.array([each for each in null if each is not None])
    return Agreement(r, None if r is None else p_value(r, drawn), n)


def mantel_test(values: Floats, similarity: Floats, orders: Ints) -> Agreement:
    """Test whether `values` correlate with S. Both are (languages, languages).

    `values` is NaN on the diagonal and wherever it is unknown.
    """
    a, b = np.nonzero(~np.isnan(values))
    null = [correlation(values[a, b], similarity[order[a], order[b]]) for order in orders]
    return _against_permuted(correlation(values[a, b], similarity[a, b]), null, len(a))


def agreement_test(cosines: Floats, others: Floats, ends: Ints, orders: Ints) -> Agreement:
    """Test whether two models' cosines correlate, over language pairs with no language in common.

    `ends` must list every pair of the languages, so that a permutation maps each pair to another.
    """
    one, other = disjoint_pairs(cosines, ends)
    places = np.zeros((orders.shape[1],) * 2, dtype=np.int64)
    places[ends[:, 0], ends[:, 1]] = places[ends[:, 1], ends[:, 0]] = np.arange(len(ends))

    def both_known(order: Ints) -> tuple[Floats, Floats]:
        a, b = order[ends].T
        moved = places[a, b]
        signs = np.where(ends[moved, 0] == a, 1, -1)
        theirs = others[moved[one], moved[other]] * signs[one] * signs[other]
        return cosines[one, other][~np.isnan(theirs)], theirs[~np.isnan(theirs)]

    observed = both_known(np.arange(orders.shape[1]))
    null = [correlation(*both_known(order)) for order in orders]
    return _against_permuted(correlation(*observed), null, len(observed[0]))
