import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.geometry.directions import cosine_matrix
from isogloss.geometry.overlap import IndexedPairs, fold_sums, rotated_cosines, whitening_scales
from isogloss.geometry.shuffled_folds import shuffled_fold_sums


@given(st.integers(0, 1000))
def test_fold_sums_equal_a_loop_over_pairs(seed):
    rng = np.random.default_rng(seed)
    rows, weights = rng.normal(size=(20, 4)), rng.random((2, 9))
    pairs = IndexedPairs(*rng.integers(20, size=(2, 6)), rng.permutation(9)[:6], *(rng.random((2, 6)) < 0.5))
    plain = np.zeros((2, 3, 1, 4))
    for draw, at in np.ndindex(2, 6):
        difference = weights[draw, pairs.meanings[at]] * (rows[pairs.target[at]] - rows[pairs.source[at]])
        plain[draw, [True, pairs.training[at], pairs.unseen[at]]] += difference
    np.testing.assert_allclose(fold_sums(rows, [pairs], weights), plain, atol=1e-12)


@given(st.integers(0, 1000))
def test_shuffled_fold_sums_are_those_of_the_shuffled_rows(seed):
    rng = np.random.default_rng(seed)
    rows, orders = rng.normal(size=(20, 4)).astype(np.float32), [rng.permutation(20) for _ in range(3)]
    concepts = [
        IndexedPairs(*rng.integers(20, size=(2, len(folds))), np.arange(len(folds)), folds == 1, folds == 2)
        for folds in (rng.integers(3, size=count) for count in (6, 1, 9))
    ]
    plain = [fold_sums(rows[order].astype(float), concepts, np.ones((1, 9)))[0] for order in orders]
    np.testing.assert_allclose(list(shuffled_fold_sums(rows, concepts, orders)), plain, atol=1e-12)


def test_turning_the_directions_is_turning_the_metric():
    rng = np.random.default_rng(0)
    directions, transform = (
        rng.normal(size=(3, 12)) + 0.7,
        np.triu(rng.normal(size=(12, 12))) * np.geomspace(0.1, 10, 12),
    )

    def plain():
        turn, triangle = np.linalg.qr(rng.normal(size=(12, 12)))
        return cosine_matrix(directions @ (turn * np.sign(np.diag(triangle))) @ transform)

    scales = whitening_scales(transform)
    ours = [rotated_cosines(directions, scales, rng) for _ in range(20_000)]
    theirs = [plain() for _ in range(20_000)]
    for statistic in (np.mean, np.std):
        np.testing.assert_allclose(statistic(ours, axis=0), statistic(theirs, axis=0), atol=0.02)


@pytest.mark.parametrize("width", [3, 12])
def test_a_rotation_of_dependent_directions_keeps_their_angles_and_ignores_rounding(width):
    rng = np.random.default_rng(0)
    a, b, other = rng.normal(size=(3, width))
    directions = np.stack([a, b, a + b, other])

    def rotated(scales):
        rounded = directions + 1e-8 * rng.normal(size=directions.shape)
        return rotated_cosines(rounded, scales, np.random.default_rng(1), dependent=True)

    unit = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    assert rotated(np.ones(width)) == pytest.approx(unit @ unit.T, abs=1e-6)
    assert rotated(np.arange(1.0, width + 1)) == pytest.approx(rotated(np.arange(1.0, width + 1)), abs=1e-6)
