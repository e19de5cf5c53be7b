from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.geometry.directions import cosine_matrix
from isogloss.geometry.similarity import agreement_test, complete_languages, mantel_test, similarity_test

ENDS = np.array(list(combinations(range(5), 2)))
ORDERS = np.array(list(permutations(range(5))))[1:]
DISJOINT = [(i, j) for i, j in combinations(range(10), 2) if not {*ENDS[i]} & {*ENDS[j]}]


def contrast_cosines(languages):
    return cosine_matrix(languages[ENDS[:, 1]] - languages[ENDS[:, 0]])


def apart(matrix):
    return np.array([matrix[at] for at in DISJOINT])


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
