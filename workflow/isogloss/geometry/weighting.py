"""A language as a weighted mean of the vocabulary: m = Σ w(y) g(y), with w(y) ∝ √count(y).

The direction of a language pair is m(target) − m(source). Different words share tokens, so it is the tokens
that are split into folds.
"""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask, unit

LEANING = 5  # a token leans to a language if its relative frequency there is this many times any other's


@dataclass(frozen=True)
class Weighting:
    ids: Ints  # (tokens,), ascending
    counts: Ints  # (2, tokens): in the source and in the target
    held_out: Mask  # (tokens,)

    def weights(self, among: Mask | bool = True) -> Floats:
        """Return w(target) − w(source), each summing to 1 over `among`, or zeros if a side has no tokens."""
        roots = np.sqrt(self.counts) * among
        totals = roots.sum(axis=1)
        if not totals.all():
            return np.zeros(len(self.ids))
        difference: Floats = roots[1] / totals[1] - roots[0] / totals[0]
        return difference

    def token_pairs(self, among: Mask, most: int) -> Ints:
        """Pair the k-th commonest token that leans to the source with the k-th that leans to the target.

        Return their indices as (2, pairs). No token is used twice, so a pair's difference is comparable with
        that of two random tokens.
        """
        source, target = (
            commonest(self.counts[side], each & among) for side, each in enumerate(leaning(self.counts))
        )
        count = min(len(source), len(target), most)
        return np.stack([source[:count], target[:count]])


def leaning(counts: Ints) -> Mask:
    """Mark where in `counts` (languages, tokens) a token is far more frequent than in any other language."""
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    runner_up = np.sort(shares, axis=0)[-2]
    leans: Mask = (shares > 0) & (shares >= LEANING * runner_up)
    return leans


def owned(counts: Ints) -> Mask:
    """Mark the tokens that lean to a language by raw count as well as by relative frequency.

    By relative frequency alone, a short word list would own every token that it shares with a long one.
    """
    own: Mask = leaning(counts) & (counts >= LEANING * np.sort(counts, axis=0)[-2])
    return own


def commonest(counts: Ints, among: Mask) -> Ints:
    places = np.flatnonzero(among)
    return places[np.argsort(-counts[places], kind="stable")]


def leave_pair_out(total: Floats, rows: Floats, weights: Floats) -> Floats:
    """Return each token pair's projection on the direction of all the other tokens.

    `total` (rank,) is Σ weight · g over all tokens. `rows` is (2, pairs, rank), and `weights` is (2, pairs).
    """
    others = unit(total - np.einsum("sp,spr->pr", weights, rows))
    projections: Floats = np.einsum("pr,pr->p", rows[1] - rows[0], others)
    return projections
