"""A language as a weighting of the vocabulary: m = Σ w(y) g(y), with w the root of a token's count.

A contrast's direction is m(target) − m(source). Different words share tokens, so the fold is the token.
"""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask, unit

LEANING = 5  # a token leans to a language where its share of all tokens is this many times its rival's


@dataclass(frozen=True)
class Weighting:
    ids: Ints  # (tokens,), ascending
    counts: Ints  # (2, tokens): in the source and in the target
    held_out: Mask  # (tokens,)

    def weights(self, among: Mask | bool = True) -> Floats:
        """w(target) − w(source), each scaled to sum to 1 over `among`. Zero where a side has none of them."""
        roots = np.sqrt(self.counts) * among
        totals = roots.sum(axis=1)
        if not totals.all():
            return np.zeros(len(self.ids))
        difference: Floats = roots[1] / totals[1] - roots[0] / totals[0]
        return difference

    def token_pairs(self, among: Mask, most: int) -> Ints:
        """(2, pairs): the places of the commonest token that leans to each side, then of the next, and so on.

        No token stands twice, so a pair's difference can be compared with that of two random tokens.
        """
        source, target = (
            commonest(self.counts[side], each & among) for side, each in enumerate(leaning(self.counts))
        )
        count = min(len(source), len(target), most)
        return np.stack([source[:count], target[:count]])


def leaning(counts: Ints) -> Mask:
    """For (languages, tokens), whether a token is far more frequent in that language than in any other."""
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    runner_up = np.sort(shares, axis=0)[-2]
    leans: Mask = (shares > 0) & (shares >= LEANING * runner_up)
    return leans


def owned(counts: Ints) -> Mask:
    """Leaning, and by its count too: by shares alone, a short list would own all that it has in common."""
    own: Mask = leaning(counts) & (counts >= LEANING * np.sort(counts, axis=0)[-2])
    return own


def commonest(counts: Ints, among: Mask) -> Ints:
    places = np.flatnonzero(among)
    return places[np.argsort(-counts[places], kind="stable")]


def leave_pair_out(total: Floats, rows: Floats, weights: Floats) -> Floats:
    """Each token pair's projection on the direction of all other tokens.

    `total` is Σ weight · g over all tokens; `rows` is (2, pairs, rank) and `weights` (2, pairs).
    """
    others = unit(total - np.einsum("sp,spr->pr", weights, rows))
    projections: Floats = np.einsum("pr,pr->p", rows[1] - rows[0], others)
    return projections
