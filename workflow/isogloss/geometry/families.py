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
    permuted_gap: float  # what 5% of the other labellings exceed
    p: float
    least_p: float  # that so few languages allow


def language_means(sets: Sequence[TokenSet], draws: int, rng: np.random.Generator) -> Floats:
    """Training and held-out means: (1 + draws, 2, languages, rank), as observed and then bootstrapped."""

    def means(tokens: Floats) -> Floats:
        return np.vstack([tokens.mean(axis=0), bootstrap_weights(draws, len(tokens), rng) @ tokens])

    folds = [[means(each.tokens[each.held_out == fold]) for each in sets] for fold in (False, True)]
    return np.array(folds).transpose(2, 0, 1, 3)


def crossfit_distances(training: Floats, held_out: Floats) -> Floats:
    """Squared distances, as a training times a held-out difference, which noise does not inflate."""
    products = training @ held_out.T
    own = np.diag(products)
    return own[:, None] + own - products - products.T


def _within_and_between(cosines: Floats, labels: Ints) -> tuple[float, float]:
    kin = labels[:, None] == labels
    return float(cosines[np.triu(kin, 1)].mean()), float(cosines[~kin].mean())


def family_test(means: Floats, labels: Ints, resamples: int, rng: np.random.Generator) -> FamilyTest | None:
    """None unless there are two families, and one of them has two languages."""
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
