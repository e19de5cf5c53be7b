"""A monitor's error rates in a language, measured on labelled sentences or forecast from parallel ones.

A monitor is a linear probe with a threshold. `weights` is always (draws, sentences), with one row for each
bootstrap draw, and results have one value for each draw.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from isogloss.geometry.arrays import Floats, Mask
from isogloss.geometry.resampling import correlation

# The share of the within-label variance that is attributed to wording. It cannot be estimated from unlabelled
# pairs, so it is a constant. docs/findings.md says how it was chosen.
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
    """Return a mask of the score pairs to fit a line to, leaving out outliers up to a tenth of the pairs.

    One empty translation, or one token with a huge hidden state, could otherwise decide the whole line.
    """
    is_kept = np.ones(len(originals), bool)
    for _ in range(len(originals) // 10):
        design = np.stack([np.ones(is_kept.sum()), originals[is_kept]], axis=1)
        inverse = np.linalg.pinv(design)
        residuals = translations[is_kept] - design @ (inverse @ translations[is_kept])
        # The fall in the sum of squares without each pair. Divided by the remaining variance, it is t².
        falls = residuals**2 / (1 - (design * inverse.T).sum(axis=1)).clip(min=1e-12)
        left = max(residuals @ residuals - falls.max(), 1e-12 * translations @ translations)
        if falls.max() <= _FAR_OFF**2 * left / (len(residuals) - 3):
            break
        is_kept[np.flatnonzero(is_kept)[falls.argmax()]] = False
    return is_kept


class Line(NamedTuple):
    """The model: translation's score = intercept + slope × original's true score + normal noise.

    The original's observed score is its true score, which depends on meaning alone, plus noise from its
    wording, which the translation does not share. Least squares would mistake that noise for lost signal, so
    the slope is corrected for attenuation.
    """

    intercept: Floats
    slope: Floats
    noise: Floats  # its standard deviation
    wording: float  # the variance of the originals' own noise

    @classmethod
    def fit(cls, originals: Floats, translations: Floats, weights: Floats, wording: float) -> "Line":
        """Fit the line to paired scores (sentences,), once for each row of `weights`.

        The noise variance `wording` is lowered if the pairs correlate too well for the originals to be that
        noisy.
        """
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
        """Map a threshold to the other language, so that a midpoint between the labels stays a midpoint."""
        return self.intercept + self.slope * threshold

    def _meant(self, scores: Floats, is_positive: Mask) -> Floats:
        """Estimate the true scores, by shrinking toward each label's mean to remove the wording variance."""
        deviations = _within_labels(scores, is_positive)
        kept = np.sqrt(max(1 - self.wording / max(deviations.var(), _TINY), 0))
        meant: Floats = scores - (1 - kept) * deviations
        return meant

    def auc(self, scores: Floats, is_positive: Mask, weights: Floats) -> Floats:
        """Forecast the AUC by mapping the training language's held-out `scores` through the line.

        For speed, each label's scores are summarised by quantiles, and the bootstrap weights are applied to
        first order.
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
        """Forecast the rates of misses and false alarms, by mapping `scores` through the line."""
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
    """Return how different two kinds of text are in one language, from their states (sentences, width).

    The result is the mean over dimensions of (difference of means)² / (variance of `labelled`), minus the
    part that sampling error explains. Two samples of one kind of text therefore give about 0.
    """
    variance = labelled.var(axis=0, ddof=1)
    sampling = variance / len(labelled) + parallel.var(axis=0, ddof=1) / len(parallel)
    squares = (labelled.mean(axis=0) - parallel.mean(axis=0)) ** 2 - sampling
    return float((squares[variance > 0] / variance[variance > 0]).mean()) if variance.any() else 0.0
