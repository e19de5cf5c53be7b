"""How a steering vector changes the probability mass and the logits of a set of words."""

from collections.abc import Iterable

import numpy as np
from scipy.special import logsumexp

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import soft_cap

_LEAST_REST = 1e-3
_WORDS_AT_ONCE = 512  # few enough to stay in the CPU's cache


def log_growth(base: Floats, changes: Floats, cap: float) -> Floats:
    """Return log(Σ exp(base + change) / Σ exp(base)) over the words, as (alphas, contexts).

    `base` is (contexts, words) and `changes` is (alphas, words). A finite `cap` is applied to both logits.
    """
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
    """Return, for each α, the change in the words' log probability, averaged over contexts.

    `base` (contexts, words) holds their logits before any cap, and `slope` (words,) the change in each logit
    per unit of α. `log_ratios` (alphas, contexts) is the log growth of the softmax normaliser over the whole
    vocabulary, which the sweep has stored.
    """
    change: Floats = (log_growth(base, alphas[:, None] * slope, cap) - log_ratios).mean(axis=1)
    return change


def capped_changes(base: Floats, changes: Floats, cap: float) -> Floats:
    """Return the logit changes (vectors, tokens) after the soft cap, averaged over `base`'s contexts."""
    left = np.empty(changes.shape)
    for start in range(0, base.shape[1], _WORDS_AT_ONCE):
        words = slice(start, start + _WORDS_AT_ONCE)
        before = base[:, words].astype(np.float64)
        after = [soft_cap(before + change, cap).mean(axis=0) for change in changes[:, words]]
        left[:, words] = after - soft_cap(before, cap).mean(axis=0)
    return left


def shifts(changes: Floats, word_sets: Iterable[Ints], ordinary: Ints) -> Floats:
    """Return each word set's mean logit change minus that of all ordinary tokens, as (sets, vectors).

    `changes` is (vectors, tokens), with one row for each steering vector. Unlike a change in log mass, this
    shift does not rise for every token when the source language loses probability.
    """
    means = [changes[:, ids].mean(axis=1, dtype=np.float64) for ids in (ordinary, *word_sets)]
    return np.asarray(np.array(means)[1:] - means[0])


def sparing_direction(direction: Floats, means: Floats) -> Floats | None:
    """Project the other languages' `means` (languages, rank) out of `direction`, and scale it to length 1.

    This gives the corrected steering vector. Return None if almost nothing of the direction remains.
    """
    rest = direction - means.T @ np.linalg.lstsq(means.T, direction)[0]
    return rest / length if (length := np.linalg.norm(rest)) > _LEAST_REST else None
