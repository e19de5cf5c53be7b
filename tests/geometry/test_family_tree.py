import numpy as np
import pytest

from isogloss.geometry.families import crossfit_distances, family_test
from isogloss.geometry.tree import neighbour_joining, supported_clades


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
