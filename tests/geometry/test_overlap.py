from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.geometry.directions import cosine_matrix
from isogloss.geometry.families import crossfit_distances, family_test
from isogloss.geometry.head import soft_cap
from isogloss.geometry.leakage import log_mass_change
from isogloss.geometry.overlap import IndexedPairs, fold_sums, rotated_cosines, whitening_scales
from isogloss.geometry.similarity import agreement_test, complete_languages, mantel_test, similarity_test
from isogloss.geometry.tree import neighbour_joining, supported_clades

ENDS = np.array(list(combinations(range(5), 2)))
ORDERS = np.array(list(permutations(range(5))))[1:]
DISJOINT = [(i, j) for i, j in combinations(range(10), 2) if not {*ENDS[i]} & {*ENDS[j]}]


def contrast_cosines(languages):
    return cosine_matrix(languages[ENDS[:, 1]] - languages[ENDS[:, 0]])


def apart(matrix):
    return np.array([matrix[at] for at in DISJOINT])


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


@given(st.integers(0, 1000))
def test_the_similarity_test_equals_a_loop_over_permutations(seed):
    rng = np.random.default_rng(seed)
    cosines, similarity = contrast_cosines(rng.normal(size=(5, 6))), np.corrcoef(rng.normal(size=(5, 6)))

    def predicted(s):
        ends = ((*ENDS[i], *ENDS[j]) for i, j in DISJOINT)
        return [s[b, d] + s[a, c] - s[a, d] - s[b, c] for a, b, c, d in ends]

    found = similarity_test(cosines, ENDS, similarity, ORDERS)
    assert (found.r, found.n) == pytest.approx((np.corrcoef(predicted(similarity), apart(cosines))[0, 1], 15))
    every = [np.cov(predicted(similarity[np.ix_(o, o)]), apart(cosines))[0, 1] for o in [range(5), *ORDERS]]
    assert found.p == pytest.approx(np.mean(np.array(every) >= every[0] - 1e-12))


def test_four_languages_have_an_r_but_no_test():
    rng, ends = np.random.default_rng(0), np.array(list(combinations(range(4), 2)))
    languages = rng.normal(size=(4, 6))
    cosines = cosine_matrix(languages[ends[:, 1]] - languages[ends[:, 0]])
    found = similarity_test(cosines, ends, languages @ languages.T, np.array(list(permutations(range(4)))))
    assert (found.r > 0.9, found.p, found.n) == (True, None, 3)


@given(st.integers(0, 1000))
def test_agreement_equals_a_loop_that_renames_one_models_languages(seed):
    mine, theirs = np.random.default_rng(seed).normal(size=(2, 5, 6))
    every = [
        np.corrcoef(apart(contrast_cosines(mine)), apart(contrast_cosines(theirs[order])))[0, 1]
        for order in [np.arange(5), *ORDERS]
    ]
    found = agreement_test(contrast_cosines(mine), contrast_cosines(theirs), ENDS, ORDERS)
    assert (found.r, found.p) == pytest.approx((every[0], np.mean(np.array(every) >= every[0] - 1e-12)))


def test_a_map_that_follows_the_similarity_passes_and_its_opposite_does_not():
    similarity = np.corrcoef(np.random.default_rng(0).normal(size=(5, 6)))
    values = np.where(np.eye(5), np.nan, similarity)
    found = mantel_test(values, similarity, ORDERS)
    assert (found.r, found.p, found.n) == pytest.approx((1, 1 / 120, 20))
    assert mantel_test(-values, similarity, ORDERS).p == 1


def test_a_language_without_similarities_costs_no_other():
    similarity = np.ones((5, 5))
    similarity[1, [0, 2, 3]] = similarity[[0, 2, 3], 1] = np.nan
    assert list(complete_languages(similarity)) == [0, 2, 3, 4]


def test_two_families_of_four_allow_no_p_under_one_in_35():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 4)
    means = rng.normal(size=(20, 2, 8, 30)) + 9 * np.eye(30)[labels]
    found = family_test(means, labels, 999, rng)
    assert (found.p, found.least_p) == pytest.approx((1 / 35, 1 / 35))
    assert found.gap_low > found.permuted_gap
    assert family_test(means, np.zeros(8, dtype=int), 999, rng) is None


def test_neighbour_joining_finds_a_tree_whose_closest_leaves_are_no_neighbours():
    branches = {(0,): 9, (1,): 1, (2,): 1, (3,): 9, (4,): 2, (2, 3): 1, (2, 3, 4): 2}
    places = np.array(
        [[np.sqrt(size) * (leaf in below) for below, size in branches.items()] for leaf in range(5)]
    )
    distances = crossfit_distances(places, places)
    assert neighbour_joining(distances) == pytest.approx({frozenset({2, 3}): 1, frozenset({2, 3, 4}): 2})
    swapped = distances[np.ix_([0, 1, 2, 4, 3], [0, 1, 2, 4, 3])]
    clades = supported_clades(distances, [distances] * 3 + [swapped])
    assert {tuple(sorted(each.leaves)): each.support for each in clades} == {
        (2, 3): 0.75,
        (2, 3, 4): 1,
        (0, 1): 1,
    }


@pytest.mark.parametrize("cap", [np.inf, 3.0])
def test_the_change_in_log_mass_equals_a_dense_softmax(cap):
    rng, alphas = np.random.default_rng(0), np.array([0, 0.5, 20])
    base, slope = rng.normal(size=(6, 40)), rng.normal(size=40)
    weights = np.exp(soft_cap(base + alphas[:, None, None] * slope, cap))
    totals, masses = weights.sum(axis=2), np.log(weights[..., :7].sum(axis=2) / weights.sum(axis=2))
    found = log_mass_change(base[:, :7], slope[:7], alphas, cap, np.log(totals / totals[0]))
    np.testing.assert_allclose(found, (masses - masses[0]).mean(axis=1), atol=1e-9)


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
