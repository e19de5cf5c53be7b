"""How far a language's tokens move between two checkpoints, whose hidden spaces may differ by a rotation.

A language's direction γ̄ gives each token the score s(y) = ⟨γ̄, γ(y) − μ⟩ under the causal inner product. No
invertible linear map of the space changes a score, and over the vocabulary scores have a variance of 1.
"""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask, unit
from isogloss.geometry.whitening import Whitening


@dataclass(frozen=True)
class Drift:
    n_tokens: int  # the language's own tokens that have a control token in their frequency block
    drift: float
    control: float
    mean_change: float  # their mean residual; above zero, they now lie further along the direction
    z: float  # of the rank test that they moved more than their control tokens


def scores(whitening: Whitening, mean_row: Floats, rows: Floats) -> Floats:
    """Return s(y) for `rows` (tokens, width), along the direction from μ to `mean_row` (width,)."""
    push = whitening.push(unit(whitening.whiten(mean_row)))
    found: Floats = rows @ push - whitening.mean @ push
    return found


def _residuals(first: Floats, later: Floats, fitted: Mask) -> Floats:
    """Return the later scores minus their prediction from the first, by a line through the `fitted` tokens.

    Noise in the rows shrinks every score toward zero. Without the line, that would look like drift in a
    language's own tokens, which have the highest scores.
    """
    design = np.column_stack([first, np.ones(len(first))])
    change = later - first  # exactly zero for equal scores
    left: Floats = change - design @ np.linalg.lstsq(design[fitted], change[fitted])[0]
    return left


def drift(first: Floats, later: Floats, own: Mask, control: Mask, blocks: Ints) -> Drift | None:
    """Compare two checkpoints' scores (tokens,). Return None if no block has both own and control tokens.

    The drift of a set of tokens is half their mean squared residual. Over a whole vocabulary, that is about 1
    − r, where r is the correlation of the two checkpoints' scores. Each `own` token is compared with the
    `control` tokens of its block, which have a similar frequency. The test is Wilcoxon's rank-sum test,
    summed over the blocks.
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
