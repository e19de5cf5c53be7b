"""The atlas's fast paths, against plain versions."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from isogloss.geometry.atlas import count_cosines, crossfit_cosines, noise_cosines, root_products
from isogloss.geometry.embedding import flat_map
from isogloss.geometry.factors import Factor, of_pairs, shared_depths
from isogloss.geometry.quartets import Tree, lineage_clades, quartet_distance
from isogloss.geometry.resampling import p_value
from isogloss.geometry.tree import neighbour_joining
from isogloss.geometry.tree_fit import Genealogy, half_sample_spread, half_samples
from isogloss.geometry.tree_layout import branch_ends, leaf_order


def symmetric(rng, count):
    matrix = rng.random((count, count))
    return (matrix + matrix.T) * (1 - np.eye(count))


def resolution(sides, quartet):
    parts = (side & quartet for side in sides)
    return next(({part, quartet - part} for part in parts if len(part) == 2), None)


@pytest.mark.parametrize("count", [4, 5, 7, 12, 16])
def test_the_quartet_distance_is_that_of_listing_every_quartet(count):
    rng = np.random.default_rng(count)
    for _ in range(8):
        clades = lineage_clades([rng.integers(3, size=rng.integers(1, 5)).tolist() for _ in range(count)])
        joined = neighbour_joining(symmetric(rng, count))
        quartets = [q for q in map(frozenset, combinations(range(count), 4)) if resolution(clades, q)]
        wrong = [resolution(clades, q) != resolution(joined, q) for q in quartets]
        reference = Tree.of(clades, count)
        assert reference.n_resolved == len(quartets)
        found = quartet_distance(reference, Tree.of(joined, count))
        assert found == (pytest.approx(np.mean(wrong)) if quartets else None)


def test_at_120_languages_the_true_tree_is_at_zero_and_chance_at_two_thirds():
    rng = np.random.default_rng(0)
    lineages = [[*map(str, rng.integers(4, size=3))] for _ in range(120)]
    genealogy, cosines = Genealogy(lineages), shared_depths(lineages) / 3
    assert genealogy.distance(cosines) == 0
    orders = rng.permuted(np.tile(np.arange(120), (40, 1)), axis=1)
    assert genealogy.permuted(cosines, orders).mean() == pytest.approx(2 / 3, abs=0.005)


def test_two_equally_noisy_trees_are_seldom_told_apart():
    rng, count, gaps, reaches = np.random.default_rng(0), 20, [], []
    for _ in range(30):
        lineages = rng.integers(3, size=(count, 2)).astype(str).tolist()
        genealogy, samples = Genealogy(lineages), half_samples(count, 12, rng)
        one, other = (shared_depths(lineages) + 1.5 * symmetric(rng, count) for _ in range(2))
        sampled = genealogy.of_samples(one, samples) - genealogy.of_samples(other, samples)
        gaps.append(genealogy.distance(one) - genealogy.distance(other))
        reaches.append(half_sample_spread(sampled, samples.shape[1], count).reach)
    assert np.mean(np.abs(gaps) > reaches) <= 0.1
    assert np.mean(reaches) < 2.5 * 1.96 * np.std(gaps)


def test_drawn_noise_is_that_of_shuffled_rows_where_languages_share_tokens():
    rng, size, rank = np.random.default_rng(0), 600, 24
    table = rng.poisson(rng.gamma(0.3, 8, (2, size))[[0, 0, 0, 1, 1]])
    in_second, ids = rng.random(size) < 0.5, [np.flatnonzero(row) for row in table]
    products = root_products(ids, [row[row > 0] for row in table], [in_second[own] for own in ids])
    roots = np.sqrt(table) * np.stack([~in_second, in_second])[:, None]
    np.testing.assert_allclose(products, roots @ roots.swapaxes(1, 2))
    units = np.sqrt(table / table.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(count_cosines(products), units @ units.T)

    weights = roots / roots.sum(axis=2, keepdims=True)
    rows = np.linalg.qr(rng.standard_t(5, (size, rank)))[0]  # white, with rows of unequal length
    shuffled = np.array(
        [crossfit_cosines((weights @ rng.permutation(rows)).swapaxes(0, 1)) for _ in range(1500)]
    )
    drawn = np.array(list(noise_cosines(weights @ weights.swapaxes(1, 2), rank, 1500, rng)))
    np.testing.assert_allclose(drawn.std(axis=0), shuffled.std(axis=0), rtol=0.1)
    together = [np.corrcoef(of_pairs(each).T) for each in (drawn, shuffled)]
    np.testing.assert_allclose(*together, atol=0.13)
    assert np.abs(together[1] - np.eye(10)).max() > 0.5  # so the pairs' noise is far from independent


def test_coefficients_are_those_of_least_squares_and_a_correlated_factor_takes_no_credit():
    rng, passed = np.random.default_rng(0), []
    orders = rng.permuted(np.tile(np.arange(12), (99, 1)), axis=1)
    for _ in range(150):
        real, third, own = symmetric(rng, 12), symmetric(rng, 12), rng.normal(size=12)
        idle, cosines = real + 0.5 * symmetric(rng, 12), 3 * real + own[:, None] + own + symmetric(rng, 12)
        factor = Factor.beside(idle, [real, third])
        passed.append(p_value(factor.strength(cosines), factor.permuted(cosines, orders)) < 0.05)
    columns = of_pairs(np.stack([cosines, idle, real, third])).T
    columns = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    assert factor.coefficient(cosines) == pytest.approx(np.linalg.lstsq(columns[:, 1:], columns[:, 0])[0][0])
    assert 0.005 < np.mean(passed) < 0.1
    assert not Factor.beside(2 * real, [real, third]).is_distinct


def test_the_map_keeps_clusters_together():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(6), 6)
    points = flat_map(0.1 * symmetric(rng, 36) + (groups[:, None] != groups))
    apart = np.linalg.norm(points[:, None] - points, axis=-1) + np.diag(np.full(36, np.inf))
    assert (groups[apart.argmin(axis=1)] == groups).all()


def test_no_branches_of_a_drawn_tree_cross():
    rng = np.random.default_rng(0)
    sides = neighbour_joining(symmetric(rng, 25))
    order = leaf_order(sides, rng.random(25))
    assert all(sum((a in side) != (b in side) for a, b in pairwise([*order, 0])) == 2 for side in sides)
    angles = 2 * np.pi * np.argsort(order) / 25
    ends = [
        each @ [1, 1j]
        for each in branch_ends(sides, np.column_stack([np.cos(angles), np.sin(angles)])).values()
    ]
    assert len(ends) == 2 * 25 - 3

    def parts(line, other):
        return np.prod(((other - line[0]) / (line[1] - line[0])).imag) < -1e-12

    assert not any(parts(a, b) and parts(b, a) for a, b in combinations(ends, 2))
