from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.geometry.auc import auc
from isogloss.geometry.directions import mean_direction, random_projections
from isogloss.geometry.resampling import p_value, rearrangements, share_draws, share_interval
from isogloss.geometry.significance import benjamini_hochberg, normal_p_value
from isogloss.geometry.stability import flipped_cosines, measure_stability


def test_the_observation_and_its_ties_count_among_the_draws():
    assert p_value(2, np.array([0, 1, 2 - 1e-12, 3])) == 3 / 5
    assert p_value(9, np.zeros(99)) == 0.01


@pytest.mark.parametrize(
    ("freedom", "t", "p"),
    [(19, 2.093, 0.05), (99, 1.984, 0.05), (99, 3.392, 0.001), (2, 1e4, 1 - 1e4 / (1e8 + 2) ** 0.5)],
)
def test_p_from_the_spread_of_a_null_is_students(freedom, t, p):
    assert normal_p_value(-3 * t, np.full(freedom, 3.0)) == pytest.approx(p, rel=0.002)


@given(st.lists(st.floats(1e-6, 1) | st.none(), max_size=12))
def test_q_is_the_least_rate_at_which_a_test_is_accepted(values):
    tested = [p for p in values if p is not None]

    def plain(p):
        return min(
            each * len(tested) / sum(other <= each for other in tested) for each in tested if each >= p
        )

    assert benjamini_hochberg(values) == pytest.approx([p and plain(p) for p in values])


def test_few_rearrangements_are_all_listed_and_many_are_sampled():
    labels, rng = np.array([0, 0, 1, 1, 2]), np.random.default_rng(0)
    listed = list(map(tuple, rearrangements(labels, 29, rng)))
    assert sorted([*listed, tuple(labels)]) == sorted(set(permutations(labels)))
    assert rearrangements(labels, 10, rng).shape == (10, 5)


@pytest.mark.parametrize(("count", "share"), [(4, 0.9), (12, 0.5), (200, 0.97)])
def test_an_interval_of_a_share_covers_the_truth(count, share):
    rng = np.random.default_rng(0)
    samples = (rng.random((400, count)) < share).astype(float)
    low, high = np.transpose([share_interval(each.mean(), share_draws(each, 499, rng)) for each in samples])
    assert 0.92 < ((low <= share) & (share <= high)).mean() < 0.999
    assert (high > low).all()


@given(st.integers(0, 1000))
def test_flipped_cosines_equal_those_of_the_flipped_sums(seed):
    rng = np.random.default_rng(seed)
    tested, direction, signs = rng.normal(size=(9, 5)), np.eye(5)[0], rng.choice([-1.0, 1.0], (7, 9))
    plain = [(row @ tested)[0] / np.linalg.norm(row @ tested) for row in signs]
    np.testing.assert_allclose(flipped_cosines(tested, direction, signs), plain, atol=1e-10)


@pytest.mark.parametrize(("count", "p"), [(4, None), (5, 1 / 32), (30, 1 / 200)])
def test_perfect_pairs_get_the_least_p_that_their_number_allows_if_that_can_pass(count, p):
    rng = np.random.default_rng(0)
    differences = rng.normal(size=(20 + count, 50)) + 5 * np.eye(50)[0]
    assert measure_stability(differences, np.arange(20 + count) >= 20, differences, 199, rng).p == p


def test_the_interval_of_a_held_out_auc_covers_that_of_endless_pairs():
    rng, held_out, covered = np.random.default_rng(0), np.arange(90) >= 60, []

    def pairs(count):
        return np.sqrt(2) * rng.normal(size=(count, 8)) + 2 * np.eye(8)[0]

    for _ in range(200):
        differences = pairs(90)
        found = measure_stability(differences, held_out, rng.normal(size=(1000, 8)), 199, rng)
        direction = mean_direction(differences[~held_out])
        truth = auc(random_projections(rng.normal(size=(10_000, 8)), direction), pairs(5000) @ direction)
        covered.append(found.heldout_auc_low <= truth <= found.heldout_auc_high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.04)
