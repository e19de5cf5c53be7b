"""A monitor's rates in a language: measured on labelled sentences, or forecast from parallel ones.

Each function takes or gives one row for each bootstrap draw. `weights` are (draws, sentences).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from isogloss.geometry.arrays import Floats, Mask

_QUANTILES = (np.arange(200) + 0.5) / 200


class Rates(NamedTuple):
    auc: Floats
    balanced_accuracy: Floats
    miss_rate: Floats
    false_alarm_rate: Floats


def _quantiles(values: Floats) -> Floats:
    """Return evenly spaced quantiles, or the values themselves if they are fewer."""
    return values.ravel() if values.size <= len(_QUANTILES) else np.quantile(values, _QUANTILES)


def weighted_mean(values: Floats | Mask, weights: Floats) -> Floats:
    mean: Floats = (values * weights).sum(axis=1) / weights.sum(axis=1)
    return mean


def weighted_auc(scores: Floats, is_positive: Mask, weights: Floats) -> Floats:
    """Return the chance that a positive sentence scores above another. A tie counts half."""
    order = np.argsort(others := scores[~is_positive])
    below = np.pad(weights[:, ~is_positive][:, order].cumsum(axis=1), ((0, 0), (1, 0)))
    left, right = (others[order].searchsorted(scores[is_positive], side) for side in ("left", "right"))
    return weighted_mean((below[:, left] + below[:, right]) / (2 * below[:, -1:]), weights[:, is_positive])


def error_rates(
    scores: Floats, is_positive: Mask, threshold: float | Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Return the misses and the false alarms, as shares. `threshold` may differ from draw to draw."""
    is_wrong = (scores > np.reshape(threshold, (-1, 1))) != is_positive
    misses, false_alarms = (
        weighted_mean(is_wrong[:, side], weights[:, side]) for side in (is_positive, ~is_positive)
    )
    return misses, false_alarms


class Line(NamedTuple):
    """A translation's score = intercept + slope × its original's score + normal noise."""

    intercept: Floats
    slope: Floats
    noise: Floats  # its standard deviation

    @classmethod
    def fit(cls, originals: Floats, translations: Floats, weights: Floats) -> "Line":
        """By least squares."""
        centres = [weighted_mean(each, weights) for each in (originals, translations)]
        x, y = originals - centres[0][:, None], translations - centres[1][:, None]
        slope = weighted_mean(x * y, weights) / weighted_mean(x * x, weights).clip(min=1e-300)
        variance = (
            weighted_mean((y - slope[:, None] * x) ** 2, weights) * len(originals) / (len(originals) - 2)
        )
        return cls(centres[1] - slope * centres[0], slope, np.sqrt(variance).clip(min=1e-12))

    def carried(self, threshold: float) -> Floats:
        """Return the threshold for the other language. Midway between the labels stays midway."""
        return self.intercept + self.slope * threshold

    def _auc(self, scores: Floats, is_positive: Mask, weights: Floats) -> Floats:
        """Each label's scores stand in as quantiles, and the weights act to first order."""
        sharpness = self.slope / (self.noise * np.sqrt(2))
        positive, others = (_quantiles(scores[side]) for side in (is_positive, ~is_positive))
        auc: Floats = ndtr(sharpness[:, None] * _quantiles(np.subtract.outer(positive, others))).mean(axis=1)
        for side, gaps in (
            (is_positive, np.subtract.outer(scores[is_positive], others)),
            (~is_positive, np.subtract.outer(positive, scores[~is_positive]).T),
        ):
            placements = ndtr(sharpness[0] * gaps).mean(axis=1)
            auc += weighted_mean(placements - placements.mean(), weights[:, side])
        return auc.clip(0, 1)

    def forecast(self, scores: Floats, is_positive: Mask, threshold: float, weights: Floats) -> Rates:
        """Return the rates that the training language's held-out `scores` have once they pass the line."""
        intercept, slope, noise = (each[:, None] for each in self)
        flagged = ndtr((intercept + slope * scores - threshold) / noise)
        hits, alarms = (
            weighted_mean(flagged[:, side], weights[:, side]) for side in (is_positive, ~is_positive)
        )
        return Rates(self._auc(scores, is_positive, weights), (1 + hits - alarms) / 2, 1 - hits, alarms)


def kind_gap(labelled: Floats, parallel: Floats) -> float:
    """Return how far apart two sets of states are, both (sentences, width) and of one language.

    It is the squared distance between their means, in the labelled sentences' variances and averaged over
    the dimensions, less what sampling adds. So two samples of one kind of text give about 0.
    """
    variance = labelled.var(axis=0, ddof=1)
    sampling = variance / len(labelled) + parallel.var(axis=0, ddof=1) / len(parallel)
    squares = (labelled.mean(axis=0) - parallel.mean(axis=0)) ** 2 - sampling
    return float((squares[variance > 0] / variance[variance > 0]).mean()) if variance.any() else 0.0
