"""Drift is blind to the coordinates, is at its control's level under noise, and finds a planted movement."""

import numpy as np
import pytest
from scipy import stats

from isogloss.geometry.drift import drift, scores
from isogloss.geometry.whitening import from_covariance
from support.training import turned

TOKENS, WIDTH = 4000, 24
IDS = np.arange(TOKENS)
TRAINING, OWN = IDS % 20 == 0, IDS % 20 == 1
CONTROL, BLOCKS = ~(TRAINING | OWN), IDS // 20


def vocabulary(rng):
    """The language stands out along the axis in which the other rows vary least, as in real models."""
    rows = rng.normal(size=(TOKENS, WIDTH)) * np.geomspace(0.1, 3, WIDTH)
    rows[TRAINING | OWN, 0] += 0.4
    return rows


def scored(rows):
    whitening = from_covariance(rows.mean(axis=0), np.cov(rows.T, bias=True), 0)
    return scores(whitening, rows[TRAINING].mean(axis=0), rows)


def between(first, later):
    return drift(scored(first), scored(later), OWN, CONTROL, BLOCKS)


def test_a_score_is_the_causal_inner_product_with_the_unit_direction():
    rows = vocabulary(np.random.default_rng(0))
    centred, inverse = rows - rows.mean(axis=0), np.linalg.inv(np.cov(rows.T, bias=True))
    direction = centred[TRAINING].mean(axis=0)
    expected = centred @ inverse @ direction / np.sqrt(direction @ inverse @ direction)
    assert scored(rows) == pytest.approx(expected, abs=1e-9)
    assert scored(rows).var() == pytest.approx(1)


@pytest.mark.parametrize("change", [turned, lambda rows: 0.9 * rows], ids=["turned", "weight decay"])
def test_other_coordinates_are_no_drift(change):
    rows = vocabulary(np.random.default_rng(0))
    assert between(rows, change(rows)).drift < 1e-20


@pytest.mark.parametrize("size", [0.002, 0.05])
@pytest.mark.parametrize("by_frequency", [1, 10])
def test_noise_is_at_its_control_even_where_frequent_tokens_move_more(size, by_frequency):
    found = []
    for rng in map(np.random.default_rng, range(60)):
        rows, scale = vocabulary(rng), size * np.geomspace(1, 1 / by_frequency, TOKENS)[:, None]
        found.append(between(rows, rows + scale * rng.normal(size=rows.shape)))
    z = np.array([each.z for each in found])
    assert abs(z.mean()) < 0.5
    assert 0.7 < z.std() < 1.3
    assert np.mean([each.drift / each.control for each in found]) == pytest.approx(1, abs=0.1)


def test_a_planted_movement_is_found_with_its_size_and_sign():
    rng = np.random.default_rng(0)
    rows = vocabulary(rng)
    later = rows + 0.002 * rng.normal(size=rows.shape)
    later[TRAINING | OWN, 0] -= 0.02
    found = between(rows, turned(later))
    expected = -0.02 / later[:, 0].std()
    assert found.mean_change == pytest.approx(expected, rel=0.1)
    assert found.drift == pytest.approx(expected**2 / 2, rel=0.2)
    assert found.drift > 20 * found.control
    assert found.z > 10


def test_in_one_block_the_test_is_mann_and_whitneys():
    rng = np.random.default_rng(0)
    first, later, own = rng.normal(size=200), rng.normal(size=200), np.arange(200) < 30
    moved = (later - np.polyval(np.polyfit(first[~own], later[~own], 1), first)) ** 2 / 2
    expected = stats.mannwhitneyu(moved[own], moved[~own], False, "greater", method="asymptotic")
    found = drift(first, later, own, ~own, np.zeros(200, dtype=int))
    assert stats.norm.sf(found.z) == pytest.approx(expected.pvalue)
    assert (found.drift, found.control) == pytest.approx((moved[own].mean(), moved[~own].mean()))


def test_tokens_with_no_control_in_their_block_are_not_measured():
    values, own = np.arange(6.0), np.arange(6) < 3
    assert drift(values, values, own, ~own, own.astype(int)) is None
    assert drift(values, values, own, ~own, np.array([0, 0, 1, 1, 1, 1])).n_tokens == 1
