"""How a push moves a set of words: their probability mass, and their logits."""

from collections.abc import Iterable

import numpy as np
from scipy.special import logsumexp

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import soft_cap

_LEAST_REST = 1e-3
_WORDS_AT_ONCE = 512  # that stay in the cache


def log_growth(base: Floats, changes: Floats, cap: float) -> Floats:
    """(alphas, contexts): the log of the factor by which Σ exp(logit) over the words grows."""
    if not np.isinf(cap):
        base = base.astype(np.float64)
        steered = np.stack([logsumexp(soft_cap(base + change, cap), axis=1) for change in changes])
        return np.asarray(steered - logsumexp(soft_cap(base, cap), axis=1))
    highest, peaks = base.max(axis=1, keepdims=True), changes.max(axis=1, keepdims=True)
    grown, total = np.zeros((len(changes), len(base))), np.zeros(len(base))
    for start in range(0, base.shape[1], _WORDS_AT_ONCE):
        words = slice(start, start + _WORDS_AT_ONCE)
        weights = np.exp(np.subtract(base[:, words], highest, dtype=np.float64))
        grown += np.exp(changes[:, words] - peaks) @ weights.T
        total += weights.sum(axis=1)
    growth: Floats = np.log(grown / total) + peaks
    return growth


def log_mass_change(base: Floats, slope: Floats, alphas: Floats, cap: float, log_ratios: Floats) -> Floats:
    """For each α, the change in the words' log probability, averaged over contexts.

    `base` is their logits (contexts, words) before any cap, and `slope` is their s(y). `log_ratios`
    (alphas, contexts) is the growth of the whole vocabulary's normaliser, which the sweep has stored.
    """
    change: Floats = (log_growth(base, alphas[:, None] * slope, cap) - log_ratios).mean(axis=1)
    return change


def capped_changes(base: Floats, changes: Floats, cap: float) -> Floats:
    """(pushes, tokens): what a soft cap leaves of `changes`, on average over the contexts of `base`."""
    left = np.empty(changes.shape)
    for start in range(0, base.shape[1], _WORDS_AT_ONCE):
        words = slice(start, start + _WORDS_AT_ONCE)
        before = base[:, words].astype(np.float64)
        after = [soft_cap(before + change, cap).mean(axis=0) for change in changes[:, words]]
        left[:, words] = after - soft_cap(before, cap).mean(axis=0)
    return left


def shifts(changes: Floats, word_sets: Iterable[Ints], ordinary: Ints) -> Floats:
    """(sets, pushes): each set's mean change in logit, less that of the average ordinary token.

    Unlike a change in log mass, it does not rise for every token when the source language loses probability.
    """
    means = [changes[:, ids].mean(axis=1, dtype=np.float64) for ids in (ordinary, *word_sets)]
    return np.asarray(np.array(means)[1:] - means[0])


def sparing_direction(direction: Floats, means: Floats) -> Floats | None:
    """`direction` less its part along the other languages' `means` (languages, rank), at unit length again.

    It is None where they leave next to nothing of it.
    """
    rest = direction - means.T @ np.linalg.lstsq(means.T, direction)[0]
    return rest / length if (length := np.linalg.norm(rest)) > _LEAST_REST else None
