"""Whether languages of one family lie closer together than others, from their means in two folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.hierarchy import TokenSet
from isogloss.geometry.overlap import crossfit_cosines
from isogloss.geometry.resampling import LEVEL, bootstrap_weights, normal_interval, p_value, rearrangements


@dataclass(frozen=True)
class FamilyTest:
    within: float
    between: float
    gap: float
    gap_low: float
    gap_high: float
    permuted_gap: float  # the 95th percentile of the gap when the family labels are permuted
    p: float
    least_p: float  # the smallest p that is possible with this many languages


def language_means(sets: Sequence[TokenSet], draws: int, rng: np.random.Generator) -> Floats:
    """Return the training and held-out means, as (1 + draws, 2, languages, rank).

    The observed means come first, and the bootstrap draws follow.
    """

    def means(tokens: Floats) -> Floats:
        return np.vstack([tokens.mean(axis=0), bootstrap_weights(draws, len(tokens), rng) @ tokens])

    folds = [[means(each.tokens[each.held_out == fold]) for each in sets] for fold in (False, True)]
    return np.array(folds).transpose(2, 0, 1, 3)


def crossfit_distances(training: Floats, held_out: Floats) -> Floats:
    """Return the squared distances (a − b)_training · (a − b)_held-out, from two (languages, rank) arrays.

    The two folds have independent noise, so it does not inflate these distances.
    """
    products = training @ held_out.T
    own = np.diag(products)
    return own[:, None] + own - products - products.T


def _within_and_between(cosines: Floats, labels: Ints) -> tuple[float, float]:
    kin = labels[:, None] == labels
    return float(cosines[np.triu(kin, 1)].mean()), float(cosines[~kin].mean())


def family_test(means: Floats, labels: Ints, resamples: int, rng: np.random.Generator) -> FamilyTest | None:
    """Test whether cosines are higher within families than between them, by permuting `labels`.

    `means` comes from `language_means`. Return None unless there are at least two families, and one of them
    has at least two languages.
    """
    if not 1 < len(set(labels.tolist())) < len(labels):
        return None
    observed, *drawn = (crossfit_cosines(*draw) for draw in means)
    within, between = _within_and_between(observed, labels)
    draws = np.array([np.subtract(*_within_and_between(each, labels)) for each in drawn])
    others = rearrangements(labels, resamples, rng)
    null = np.array([np.subtract(*_within_and_between(observed, each)) for each in others])
    gap, critical = within - between, float(np.quantile(null, 1 - LEVEL, method="lower"))
    # Swapping the names of two families of one size changes nothing.
    alike = ((others[:, :, None] == others[:, None]) == (labels[:, None] == labels)).all(axis=(1, 2))
    least_p = float(1 + alike.sum()) / (1 + len(others))
    return FamilyTest(
        within, between, gap, *normal_interval(gap, draws), critical, p_value(gap, null), least_p
    )
