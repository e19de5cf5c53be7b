"""Each fast path for counted tokens against the definition, written out in float64."""

import numpy as np
import pytest
from scipy import stats

from isogloss.geometry.arrays import cosine, unit
from isogloss.geometry.significance import beyond_shuffles
from isogloss.geometry.stability import flipped_cosines
from isogloss.geometry.weighted_folds import WeightedFolds
from isogloss.geometry.weighting import Weighting, leaning, leave_pair_out, owned

TOKENS, WIDTH = 90, 7


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def weighting_of(source, target):
    ids = np.flatnonzero(source + target)
    return Weighting(ids, np.stack([source[ids], target[ids]]), ids % 3 == 0)


def plain_direction(weighting, rows, among, extra):
    means = []
    for counts in weighting.counts:
        used = [
            (token, count**0.5 * extra[token])
            for token, count, kept in zip(weighting.ids, counts, among, strict=True)
            if kept
        ]
        means.append(sum(weight * rows[token] for token, weight in used) / sum(weight for _, weight in used))
    return means[1] - means[0]


@pytest.mark.parametrize("resampled", [False, True])
def test_all_directions_at_once_are_the_differences_of_weighted_means(rng, resampled):
    a, b, c = rng.integers(0, 30, (3, TOKENS)) * (rng.random((3, TOKENS)) < 0.5)
    weightings = [weighting_of(a, b), weighting_of(a, c), weighting_of(c, b)]
    rows, extra = rng.normal(size=(TOKENS, WIDTH)), rng.random(TOKENS) if resampled else np.ones(TOKENS)
    folds = WeightedFolds(weightings)
    found = folds.directions(
        rows[folds.tokens].astype(np.float32), extra[folds.tokens] if resampled else None
    )
    for place, each in enumerate(weightings):
        for fold, among in enumerate((each.ids >= 0, ~each.held_out, each.held_out)):
            expected = plain_direction(each, rows, among, extra)
            np.testing.assert_allclose(found[fold, place], expected, atol=1e-6)
            if not resampled:
                np.testing.assert_allclose(each.weights(among) @ rows[each.ids], expected, atol=1e-12)


def test_a_fold_that_one_language_lacks_has_no_direction(rng):
    lacking = weighting_of(np.array([0, 2, 1, 0]), np.array([3, 0, 1, 1]))
    assert not lacking.weights(lacking.held_out).any()
    everything, training, held_out = WeightedFolds([lacking]).directions(rng.normal(size=(4, WIDTH)))
    assert (everything.any(), training.any(), held_out.any()) == (True, True, False)


def test_a_token_leans_by_its_share_and_not_by_its_count():
    counts = np.array([[50, 45, 5, 0], [1, 5, 3, 1], [0, 0, 0, 0]])
    assert leaning(counts).tolist() == [[True, False, False, False], [False, False, True, True], [False] * 4]


def test_a_short_list_does_not_own_the_tokens_that_it_shares_with_a_long_one():
    counts = np.array([[1, 1, 0, 10], [1, 0, 500, 2]])
    assert leaning(counts)[0, 0]
    assert owned(counts).tolist() == [[False, True, False, True], [False, False, True, False]]


def test_token_pairs_take_the_commonest_first_and_no_token_twice():
    each = weighting_of(np.array([1, 9, 4, 7, 0, 0]), np.array([0, 0, 0, 7, 2, 6]))
    assert each.token_pairs(each.ids >= 0, 5).tolist() == [[1, 2], [5, 4]]
    assert each.token_pairs(each.ids != 1, 1).tolist() == [[2], [5]]


def test_a_pair_is_projected_on_the_direction_of_all_other_tokens(rng):
    rows, weights, places = (
        rng.normal(size=(20, WIDTH)),
        rng.normal(size=20),
        np.array([[0, 4, 7], [9, 2, 11]]),
    )
    expected = [
        (rows[b] - rows[a]) @ unit(np.delete(weights, [a, b]) @ np.delete(rows, [a, b], axis=0))
        for a, b in places.T
    ]
    np.testing.assert_allclose(leave_pair_out(weights @ rows, rows[places], weights[places]), expected)


def test_sign_flips_of_more_tokens_than_dimensions(rng):
    terms, direction = rng.normal(size=(40, WIDTH)), unit(rng.normal(size=WIDTH))
    signs = rng.choice([-1.0, 1.0], (5, 40))
    np.testing.assert_allclose(
        flipped_cosines(terms, direction, signs), [cosine(direction, each @ terms) for each in signs]
    )


def test_p_against_shuffles_is_uniform_on_noise_and_one_sided(rng):
    predicted = rng.normal(size=30) + 3
    found = [beyond_shuffles(rng.normal(size=30), rng.normal(size=(49, 30)), predicted) for _ in range(500)]
    assert stats.kstest(found, "uniform").pvalue > 0.01
    shuffled = rng.normal(size=(49, 30))
    assert beyond_shuffles(predicted, shuffled, predicted) < 0.001
    assert beyond_shuffles(-predicted, shuffled, predicted) > 0.999
