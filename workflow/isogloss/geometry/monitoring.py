"""A monitor's rates in a language: measured on labelled sentences, or forecast from parallel ones.

Each function takes or gives one row for each bootstrap draw. `weights` are (draws, sentences).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from isogloss.geometry.arrays import Floats, Mask
from isogloss.geometry.resampling import correlation

# Of the variance within labels. Unlabelled pairs cannot tell it: docs/findings.md says how it was chosen.
WORDING_SHARE = 0.25
_LEAST_RELIABILITY = 0.3
_FAR_OFF = 5  # standard deviations
_TINY = 1e-200
_QUANTILES = (np.arange(200) + 0.5) / 200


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


def ordinary_pairs(originals: Floats, translations: Floats) -> Mask:
    """Return which pairs of scores to fit a line to: all but up to a tenth that lie far off the others' line.

    One empty translation, or one token with a huge state, can give a score that would decide the whole line.
    """
    is_kept = np.ones(len(originals), bool)
    for _ in range(len(originals) // 10):
        design = np.stack([np.ones(is_kept.sum()), originals[is_kept]], axis=1)
        inverse = np.linalg.pinv(design)
        residuals = translations[is_kept] - design @ (inverse @ translations[is_kept])
        # How much the sum of squares falls without each pair. Over what is left, that is its t squared.
        falls = residuals**2 / (1 - (design * inverse.T).sum(axis=1)).clip(min=1e-12)
        left = max(residuals @ residuals - falls.max(), 1e-12 * translations @ translations)
        if falls.max() <= _FAR_OFF**2 * left / (len(residuals) - 3):
            break
        is_kept[np.flatnonzero(is_kept)[falls.argmax()]] = False
    return is_kept


class Line(NamedTuple):
    """A translation's score = intercept + slope × what its original means + normal noise.

    The original's score is what it means plus the noise of its own wording, which no translation shares.
    Least squares would take that noise for lost signal, so the slope is corrected for attenuation.
    """

    intercept: Floats
    slope: Floats
    noise: Floats  # its standard deviation
    wording: float  # the variance of the originals' own noise

    @classmethod
    def fit(cls, originals: Floats, translations: Floats, weights: Floats, wording: float) -> "Line":
        """`wording` is lowered where the pairs agree so well that the originals cannot be that noisy."""
        is_kept = ordinary_pairs(originals, translations)
        originals, translations, weights = originals[is_kept], translations[is_kept], weights[:, is_kept]
        agreement, variance = abs(correlation(originals, translations) or 0), max(originals.var(), _TINY)
        reliability = max(1 - wording / variance, agreement, _LEAST_RELIABILITY)
        centres = [weighted_mean(each, weights) for each in (originals, translations)]
        x, y = originals - centres[0][:, None], translations - centres[1][:, None]
        covariance = weighted_mean(x * y, weights)
        slope = covariance / (reliability * weighted_mean(x * x, weights)).clip(min=_TINY)
        unexplained = (
            (weighted_mean(y * y, weights) - slope * covariance) * len(originals) / (len(originals) - 2)
        )
        noise = np.sqrt(unexplained.clip(min=_TINY))
        return cls(centres[1] - slope * centres[0], slope, noise, (1 - reliability) * variance)

    def carried(self, threshold: float) -> Floats:
        """Return the threshold for the other language. Midway between the labels stays midway."""
        return self.intercept + self.slope * threshold

    def _meant(self, scores: Floats, is_positive: Mask) -> Floats:
        """Return the scores, each drawn toward its label's mean so that the wording's variance is gone."""
        deviations = _within_labels(scores, is_positive)
        kept = np.sqrt(max(1 - self.wording / max(deviations.var(), _TINY), 0))
        meant: Floats = scores - (1 - kept) * deviations
        return meant

    def auc(self, scores: Floats, is_positive: Mask, weights: Floats) -> Floats:
        """Return the AUC that the training language's held-out `scores` have once they pass the line.

        Each label's scores stand in as quantiles, and the weights act to first order.
        """
        scores, sharpness = self._meant(scores, is_positive), self.slope / (self.noise * np.sqrt(2))
        positive, others = (_quantiles(scores[side]) for side in (is_positive, ~is_positive))
        auc: Floats = ndtr(sharpness[:, None] * _quantiles(np.subtract.outer(positive, others))).mean(axis=1)
        for side, gaps in (
            (is_positive, np.subtract.outer(scores[is_positive], others)),
            (~is_positive, np.subtract.outer(positive, scores[~is_positive]).T),
        ):
            placements = ndtr(sharpness[0] * gaps).mean(axis=1)
            auc += weighted_mean(placements - placements.mean(), weights[:, side])
        return auc.clip(0, 1)

    def error_rates(
        self, scores: Floats, is_positive: Mask, threshold: float | Floats, weights: Floats
    ) -> tuple[Floats, Floats]:
        """Return their misses and false alarms, as shares."""
        margins = (
            np.outer(self.slope, self._meant(scores, is_positive)) + (self.intercept - threshold)[:, None]
        )
        flagged = ndtr(margins / self.noise[:, None])
        hits, alarms = (
            weighted_mean(flagged[:, side], weights[:, side]) for side in (is_positive, ~is_positive)
        )
        return 1 - hits, alarms


def _within_labels(scores: Floats, is_positive: Mask) -> Floats:
    means: Floats = np.where(is_positive, scores[is_positive].mean(), scores[~is_positive].mean())
    return scores - means


def wording_variance(scores: Floats, is_positive: Mask) -> float:
    """Return how much of the variance of the training language's scores is taken to come from wording."""
    return WORDING_SHARE * float(_within_labels(scores, is_positive).var())


def kind_gap(labelled: Floats, parallel: Floats) -> float:
    """Return how far apart two sets of states are, both (sentences, width) and of one language.

    It is the squared distance between their means, in the labelled sentences' variances and averaged over
    the dimensions, less what sampling adds. So two samples of one kind of text give about 0.
    """
    variance = labelled.var(axis=0, ddof=1)
    sampling = variance / len(labelled) + parallel.var(axis=0, ddof=1) / len(parallel)
    squares = (labelled.mean(axis=0) - parallel.mean(axis=0)) ** 2 - sampling
    return float((squares[variance > 0] / variance[variance > 0]).mean()) if variance.any() else 0.0
