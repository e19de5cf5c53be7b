"""A probe's direction against scikit-learn's, and its rates against plain counting and simulation."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from isogloss.geometry.arrays import unit
from isogloss.geometry.monitoring import Line, error_rates, kind_gap, ordinary_pairs, weighted_auc
from isogloss.geometry.probe import PLAIN, WHITENED, cross_validated_auc, midpoint, probe_direction


def labelled_states(count, width, seed=0, gap=2):
    """Correlated, with one dimension a thousand times the rest and one that never varies."""
    rng, is_positive = np.random.default_rng(seed), np.arange(count) % 4 == 0
    states = rng.normal(size=(count, width)) + rng.normal(size=(count, 3)) @ rng.normal(size=(3, width))
    states[:, 2:6] += gap * is_positive[:, None]
    states[:, 0], states[:, 1] = 1000 * states[:, 0] + 5000, 3
    return states, is_positive


@pytest.mark.parametrize(("count", "width"), [(60, 150), (400, 20)])
def test_the_whitened_direction_is_scikit_learns(count, width):
    states, is_positive = labelled_states(count, width)
    theirs = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(states, is_positive)
    assert probe_direction(states, is_positive, WHITENED) == pytest.approx(unit(theirs.coef_[0]), abs=1e-6)
    assert probe_direction(states, is_positive, PLAIN) == pytest.approx(
        unit(theirs.means_[1] - theirs.means_[0])
    )


def test_whitening_finds_what_a_huge_dimension_hides_and_nothing_in_noise():
    folds = np.arange(200) % 5
    assert cross_validated_auc(*labelled_states(200, 50), folds, WHITENED) > 0.95
    assert cross_validated_auc(*labelled_states(200, 50), folds, PLAIN) < 0.7
    noise = [
        cross_validated_auc(*labelled_states(200, 50, seed, gap=0), folds, WHITENED) for seed in range(20)
    ]
    assert np.mean(noise) == pytest.approx(0.5, abs=0.03)


def test_weighted_rates_with_ties():
    rng = np.random.default_rng(0)
    is_positive, weights = rng.random(80) < 0.3, rng.exponential(size=(3, 80))
    scores = (rng.normal(size=80) + is_positive).round()
    expected = [roc_auc_score(is_positive, scores, sample_weight=each) for each in weights]
    assert weighted_auc(scores, is_positive, weights) == pytest.approx(expected)
    misses, false_alarms = error_rates(scores, is_positive, 1.0, np.ones((1, 80)))
    assert (misses, false_alarms) == ((scores[is_positive] <= 1).mean(), (scores[~is_positive] > 1).mean())


def forecast(line, held_out, is_positive, weights):
    return line.auc(held_out, is_positive, weights), *line.error_rates(held_out, is_positive, 1.0, weights)


@pytest.mark.parametrize(
    ("intercept", "slope", "noise", "wording"),
    [(0, 1, 0, 0), (-1, 0.7, 0.5, 0), (2, 0, 1, 0.5), (1, -0.5, 0.3, 0), (-0.5, 0.9, 1, 0.7)],
)
def test_the_forecast_recovers_a_planted_line(intercept, slope, noise, wording):
    rng, is_positive, ones = np.random.default_rng(0), np.arange(20_000) % 4 == 0, np.ones((1, 20_000))
    held_out, parallel = rng.normal(size=(2, 20_000)) + 2 * is_positive
    scored, translated = (
        intercept + slope * np.stack([held_out, parallel]) + noise * rng.normal(size=(2, 20_000))
    )
    held_out, parallel = np.stack([held_out, parallel]) + rng.normal(0, wording**0.5, (2, 20_000))
    line = Line.fit(parallel, translated, ones, wording)
    measured = weighted_auc(scored, is_positive, ones), *error_rates(scored, is_positive, 1.0, ones)
    assert np.ravel(forecast(line, held_out, is_positive, ones)) == pytest.approx(
        np.ravel(measured), abs=0.015
    )
    assert line.carried(1.0) == pytest.approx(midpoint(scored, is_positive), abs=0.03)


def test_a_perfect_translation_is_forecast_to_do_as_its_original():
    rng, is_positive, ones = np.random.default_rng(0), np.arange(64) % 4 == 0, np.ones((1, 64))
    held_out, parallel = rng.normal(size=(2, 64)) + 2 * is_positive
    line = Line.fit(parallel, parallel, ones, wording=0.25)
    measured = weighted_auc(held_out, is_positive, ones), *error_rates(held_out, is_positive, 1.0, ones)
    assert np.ravel(forecast(line, held_out, is_positive, ones)) == pytest.approx(
        np.ravel(measured), abs=0.01
    )


def test_a_huge_score_does_not_decide_the_line():
    rng = np.random.default_rng(0)
    originals = rng.normal(size=64) + 6 * (np.arange(64) < 2)  # a rare label is no outlier
    translations = originals + 0.5 * rng.normal(size=64)
    assert ordinary_pairs(originals, translations).all()
    translations[10], translations[11], originals[12] = 100, -15, 300
    assert np.flatnonzero(~ordinary_pairs(originals, translations)).tolist() == [10, 11, 12]
    line = Line.fit(originals, translations, np.ones((1, 64)), wording=0)
    assert (line.slope[0], line.noise[0]) == pytest.approx((1, 0.5), abs=0.1)


def test_the_forecasts_draws_vary_as_new_samples_do():
    rng, is_positive, estimates, spreads = np.random.default_rng(0), np.arange(120) % 4 == 0, [], []
    for _ in range(150):
        held_out, parallel = rng.normal(size=(2, 120)) + 2 * is_positive
        weights = np.concatenate([np.ones((2, 1, 120)), rng.exponential(size=(2, 30, 120))], axis=1)
        line = Line.fit(parallel, 0.7 * parallel - 0.3 + 0.3 * rng.normal(size=120), weights[0], 0.05)
        rates = np.array(forecast(line, held_out, is_positive, weights[1]))
        estimates.append(rates[:, 0])
        spreads.append(rates[:, 1:].std(axis=1))
    assert np.mean(spreads, axis=0) == pytest.approx(np.std(estimates, axis=0), rel=0.25)


def test_the_kind_gap_is_zero_for_one_kind_of_text_whatever_the_sizes():
    states, _ = labelled_states(1000, 200)
    assert abs(kind_gap(states[:100], states[100:124])) < 0.08
    assert kind_gap(states[:500], states[500:] + states.std(axis=0)) == pytest.approx(1, abs=0.15)
