"""A linear probe: the difference of two labels' mean states, plain or whitened."""

import numpy as np
from scipy import linalg

from isogloss.geometry.arrays import Floats, Ints, Mask, unit
from isogloss.geometry.auc import auc

WHITENED, PLAIN = ESTIMATORS = ("whitened", "plain")
_LEAST_SHRINKAGE = 1e-6  # with none, the covariance of fewer sentences than dimensions has no inverse


def _shrunk(states: Floats) -> tuple[Floats, Floats]:
    """Return R and d, where RᵀR + diag(d) is the Ledoit-Wolf covariance of (sentences, width).

    It is shrunk toward its own diagonal, so that a few huge dimensions do not set the scale of the rest.
    """
    centred, (count, width) = states - states.mean(axis=0), states.shape
    spread = centred.std(axis=0)
    scale = np.where(spread > 1e-12 * np.abs(states).max(axis=0), spread, 1)
    standard = centred / scale
    lengths = (standard**2).sum(axis=1)
    gram = standard @ standard.T if count < width else standard.T @ standard
    variance, squares = lengths.mean() / width, (gram**2).sum() / count**2
    noise, distance = ((lengths**2).mean() - squares) / count, squares - width * variance**2
    shrinkage = float(np.clip(noise / distance, _LEAST_SHRINKAGE, 1)) if distance > 0 else 1.0
    return centred * np.sqrt((1 - shrinkage) / count), shrinkage * (variance or 1) * scale**2


def _whitened(states: Floats, is_positive: Mask, difference: Floats) -> Floats:
    """Solve Σw = difference, where Σ is the within-label covariance.

    With fewer sentences than dimensions, the Woodbury identity gives a smaller system.
    """
    parts = [(side.mean(), *_shrunk(states[side])) for side in (is_positive, ~is_positive)]
    scale = np.sqrt(sum(share * diagonal for share, _, diagonal in parts))
    rows = np.concatenate([np.sqrt(share) * root for share, root, _ in parts]) / scale
    target, is_wide = difference / scale, len(rows) < len(difference)
    gram = rows @ rows.T if is_wide else rows.T @ rows
    factor = linalg.cho_factor(gram + np.eye(len(gram)))
    solved = (
        target - linalg.cho_solve(factor, rows @ target) @ rows
        if is_wide
        else linalg.cho_solve(factor, target)
    )
    direction: Floats = solved / scale
    return direction


def probe_direction(states: Floats, is_positive: Mask, estimator: str) -> Floats:
    """Return the unit direction from the other sentences toward the positive ones. `states` is (n, width).

    Whitened, it is linear discriminant analysis: scikit-learn's, with `solver="lsqr", shrinkage="auto"`.
    """
    difference = states[is_positive].mean(axis=0) - states[~is_positive].mean(axis=0)
    return unit(_whitened(states, is_positive, difference) if estimator == WHITENED else difference)


def midpoint(scores: Floats, is_positive: Mask) -> float:
    return float(scores[is_positive].mean() + scores[~is_positive].mean()) / 2


def cross_validated_auc(states: Floats, is_positive: Mask, folds: Ints, estimator: str) -> float:
    """Return the mean AUC over the folds, each scored by a direction from the others."""
    found = []
    for left_out in (folds == each for each in np.unique(folds)):
        if all(len(np.unique(is_positive[side])) == 2 for side in (left_out, ~left_out)):
            scores = states[left_out] @ probe_direction(states[~left_out], is_positive[~left_out], estimator)
            found.append(auc(scores[~is_positive[left_out]], scores[is_positive[left_out]]))
    return float(np.mean(found)) if found else 0.5
