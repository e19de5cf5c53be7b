import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.geometry.auc import auc
from isogloss.geometry.directions import (
    concept_direction,
    directions_without,
    leave_one_out,
    random_projections,
)
from isogloss.geometry.head import logit_shift
from isogloss.geometry.transfer import transfer_auc
from isogloss.geometry.whitening import from_covariance

FLOAT32 = float(np.finfo(np.float32).eps)


def whitening_of(rows, epsilon=FLOAT32):
    return from_covariance(rows.mean(axis=0), np.cov(rows.T, bias=True), epsilon)


@given(st.integers(0, 1000), st.integers(2, 30))
def test_direction_and_leave_one_out_follow_the_papers_equations(seed, count):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(200, 6)) @ (rng.normal(size=(6, 6)) + 4 * np.eye(6)) + 3
    inverse, whitening = np.linalg.inv(np.cov(rows.T, bias=True)), whitening_of(rows)
    raw = rows[:count] - rows[100 : 100 + count]
    whitened = whitening.whiten(rows[:count]) - whitening.whiten(rows[100 : 100 + count])

    def plain(differences):
        mean = differences.mean(axis=0)
        return mean / np.sqrt(mean @ inverse @ mean)

    direction = concept_direction(raw, whitened)
    np.testing.assert_allclose(direction.unembedding, plain(raw), atol=1e-8)
    np.testing.assert_allclose(whitening.push(direction.whitened), inverse @ plain(raw), atol=1e-8)
    expected = [raw[i] @ inverse @ plain(np.delete(raw, i, axis=0)) for i in range(count)]
    np.testing.assert_allclose(leave_one_out(whitened), expected, atol=1e-8)
    without = directions_without(whitened, np.eye(count, dtype=bool))
    np.testing.assert_allclose((whitened * without).sum(axis=1), expected, atol=1e-8)


@pytest.mark.parametrize(("rest", "expected"), [(0, 0), (1e-7, 4)])
def test_leave_one_out_where_the_other_pairs_cancel(rest, expected):
    differences = np.array([[3, 4], [1, rest], [-1, 0]])
    assert leave_one_out(differences)[0] == pytest.approx(expected)


def test_random_differences_project_with_deviation_root_two():
    rows = np.random.default_rng(0).normal(size=(8000, 5)) * [1, 2, 5, 10, 50]
    projected = random_projections(whitening_of(rows).whiten(rows), np.ones(5) / np.sqrt(5))
    assert projected.std() == pytest.approx(np.sqrt(2), rel=0.05)


@pytest.mark.parametrize("precision", [np.float32, np.float16])
def test_a_direction_that_holds_only_rounding_is_dropped_and_a_small_real_one_kept(precision):
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.normal(size=(8, 8)))[0]
    rows = (
        ((rng.normal(size=(3000, 8)) * [1, 1, 1, 1, 1, 1, 0.003, 0]) @ basis).astype(precision).astype(float)
    )
    whitened = whitening_of(rows, float(np.finfo(precision).eps)).whiten(rows)
    np.testing.assert_allclose(np.cov(whitened.T, bias=True), np.eye(7), atol=1e-8)


@given(st.lists(st.integers(-3, 3), min_size=1), st.lists(st.integers(-3, 3), min_size=1))
def test_auc_counts_ties_half(lower, higher):
    expected = np.mean([(high > low) + (high == low) / 2 for low in lower for high in higher])
    assert auc(np.array(lower), np.array(higher)) == pytest.approx(expected)


def test_noise_does_not_transfer_through_the_pairs_that_two_languages_share():
    rng = np.random.default_rng(0)
    noise, random = rng.normal(size=(100, 400)) * np.sqrt(2), rng.normal(size=(2000, 400))
    assert transfer_auc(noise, noise, np.zeros((100, 100), dtype=bool), random) > 0.85
    assert transfer_auc(noise, noise, np.eye(100, dtype=bool), random) == pytest.approx(0.5, abs=0.1)
    assert transfer_auc(noise, noise, np.ones((100, 100), dtype=bool), random) is None


def test_a_soft_cap_comes_after_the_shift():
    base, change = np.array([[0.0, 5.0]]), np.array([1.0, 1.0])
    np.testing.assert_allclose(logit_shift(base, change, np.inf), [1, 1])
    np.testing.assert_allclose(
        logit_shift(base, change, 2.0), [2 * np.tanh(0.5), 2 * (np.tanh(3) - np.tanh(2.5))]
    )
