"""How far a language's tokens have moved between two checkpoints, whose hidden spaces may be turned apart.

A language's direction γ̄ gives each token the score s(y) = ⟨γ̄, γ(y) − μ⟩ under the causal inner product. No
invertible linear map of the space changes a score, and over the vocabulary scores have a variance of 1.
"""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask, unit
from isogloss.geometry.whitening import Whitening


@dataclass(frozen=True)
class Drift:
    n_tokens: int  # of the language's own, which have a control token in their block
    drift: float
    control: float
    mean_change: float  # the mean of their residuals: above zero, they now stand out more along the direction
    z: float  # of the rank test that they have moved more than their control tokens


def scores(whitening: Whitening, mean_row: Floats, rows: Floats) -> Floats:
    """s(y) for `rows` (tokens, width), along the direction from μ to `mean_row` (width,)."""
    push = whitening.push(unit(whitening.whiten(mean_row)))
    found: Floats = rows @ push - whitening.mean @ push
    return found


def _residuals(first: Floats, later: Floats, fitted: Mask) -> Floats:
    """The later scores, less what a line through the `fitted` tokens predicts from the first.

    Noise in the rows shrinks every score toward zero. The line keeps that from counting against a language,
    whose own tokens have the highest scores.
    """
    design = np.column_stack([first, np.ones(len(first))])
    change = later - first  # exactly zero for equal scores
    left: Floats = change - design @ np.linalg.lstsq(design[fitted], change[fitted])[0]
    return left


def drift(first: Floats, later: Floats, own: Mask, control: Mask, blocks: Ints) -> Drift | None:
    """Compare the scores (tokens,) of two checkpoints. None if no block has both kinds of token.

    The drift of some tokens is half their mean squared residual. Over a whole vocabulary that would be about
    one less the correlation of the two checkpoints' scores. Each `own` token is set against the `control`
    tokens of its block, which are as frequent as it is. The test is Wilcoxon's, summed over the blocks.
    """
    shared = np.intersect1d(blocks[own], blocks[control])
    if not len(shared):
        return None
    residuals = _residuals(first, later, control)
    moved, controls, wins, variance = residuals**2 / 2, 0.0, 0.0, 0.0
    own = own & np.isin(blocks, shared)
    for block in shared:
        ours, theirs = (moved[kind & (blocks == block)] for kind in (own, control))
        controls += len(ours) * theirs.mean()
        wins += np.sign(ours[:, None] - theirs).sum() / 2
        variance += len(ours) * len(theirs) * (len(ours) + len(theirs) + 1) / 12
    count = int(own.sum())
    return Drift(
        count, float(moved[own].mean()), controls / count, float(residuals[own].mean()), wins / variance**0.5
    )
