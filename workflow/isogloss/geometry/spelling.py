"""Tests whether a language, or the direction between two languages, reflects more than spelling.

Each text is compared with enciphered versions of itself, made with several keys. `means` is always (1 +
parts, texts, 2, rank), and holds each text's weighted mean in the two folds of the vocabulary. On the first
axis, all tokens come first, and then each part of them is left out in turn, for a jackknife. On the second
axis, the real text comes first.
"""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask, unit

KEYS, PARTS = 5, 20
# Gibberish has a ratio near 1, but a key that happens to leave some words intact raises it to about 1.5.
LEAST_RATIO = 2
# Where most characters are tokens, as in Chinese, a key only permutes the tokens, and all enciphered versions
# coincide. This is a floor on their distance, in units of the vocabulary's variance along one direction.
_LEAST_APART = 0.025


@dataclass(frozen=True)
class LanguageSpelling:
    distance: float  # squared and cross-fitted, from the real text to its enciphered versions
    enciphered_distance: float  # the same, between those versions
    t: float  # by how many standard errors the first exceeds `LEAST_RATIO` times the second
    df: float  # the degrees of freedom of t


@dataclass(frozen=True)
class ContrastSpelling:
    split_cosine_enciphered: float
    enciphered_cosine: float  # cross-fitted, of the real direction with the enciphered ones
    t: float  # by how many standard errors the real split cosine exceeds the enciphered ones
    df: float


def fold_means(rows: Floats, counts: Ints, held_out: Mask, parts: Ints) -> Floats | None:
    """Compute `means` from `counts` (texts, tokens). Return None if leaving out a part empties a fold."""
    roots = np.sqrt(counts)
    sums, totals = np.zeros((PARTS, len(counts), 2, rows.shape[1])), np.zeros((PARTS, len(counts), 2, 1))
    for part, fold in np.ndindex(PARTS, 2):
        among = (parts == part) & (held_out == fold)
        sums[part, :, fold] = roots[:, among] @ rows[among]
        totals[part, :, fold, 0] = roots[:, among].sum(axis=1)
    sums, totals = (each.sum(axis=0) - np.concatenate([0 * each[:1], each]) for each in (sums, totals))
    return sums / totals if (totals > 0.5).all() else None


def _jackknife_variance(left_out: Floats) -> float:
    return float((len(left_out) - 1) * left_out.var())


def _t_and_df(excess: float, over_tokens: float, over_keys: float) -> tuple[float, float]:
    """Return t and its Welch-Satterthwaite degrees of freedom, from the variances due to tokens and keys."""
    if not (variance := over_tokens + over_keys):
        return 0.0, KEYS - 1
    return excess / variance**0.5, variance**2 / (over_tokens**2 / (PARTS - 1) + over_keys**2 / (KEYS - 1))


def language_spelling(means: Floats) -> LanguageSpelling:
    """Test whether a text is further from its enciphered versions than they are from each other.

    That holds for a language. For gibberish the two distances are equal.
    """
    products = means[:, :, 0] @ means[:, :, 1].swapaxes(1, 2)
    own = np.einsum("dii->di", products)
    distances = own[:, :, None] + own[:, None] - products - products.swapaxes(1, 2)

    def measured(each: Floats) -> tuple[float, float, float]:
        keys = len(each) - 1
        real, among = float(each[0, 1:].mean()), float(each[1:, 1:].sum() / keys / (keys - 1))
        return real, among, real - LEAST_RATIO * max(among, _LEAST_APART)

    real, among, excess = measured(distances[0])
    fewer_keys = [np.delete(np.delete(distances[0], key, 0), key, 1) for key in range(1, means.shape[1])]
    variances = (
        _jackknife_variance(np.array([measured(each)[2] for each in left_out]))
        for left_out in (list(distances[1:]), fewer_keys)
    )
    return LanguageSpelling(real, among, *_t_and_df(excess, *variances))


def contrast_spelling(source: Floats, target: Floats) -> ContrastSpelling:
    """Test whether a direction is more stable across folds on the real texts than on enciphered ones.

    `source` and `target` are both `means`, made with the same keys.
    """
    training, held_out = np.moveaxis(unit(target - source), 2, 0)
    splits = np.einsum("dtr,dtr->dt", training, held_out)
    gaps, keys = splits[:, 0] - splits[:, 1:].mean(axis=1), splits.shape[1] - 1
    # Under the null hypothesis, the real spelling is just one more key.
    over_keys = float(splits[0, 1:].var(ddof=1)) * (1 + 1 / keys)
    across = (held_out[0, 1:] @ training[0, 0] + training[0, 1:] @ held_out[0, 0]) / 2
    tested = _t_and_df(float(gaps[0]), _jackknife_variance(gaps[1:]), over_keys)
    return ContrastSpelling(float(splits[0, 1:].mean()), float(across.mean()), *tested)
