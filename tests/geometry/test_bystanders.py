import numpy as np
import pytest
from scipy.stats import spearmanr

from isogloss.geometry.bystanders import predicted_moves, rank_agreement


def test_moves_are_the_means_along_the_unit_push():
    means = np.random.default_rng(0).normal(size=(7, 20))
    push = means[5] - means[2]
    assert predicted_moves(means @ means.T, 2, 5) == pytest.approx(means @ push / np.linalg.norm(push))


def test_two_languages_that_differ_by_noise_have_no_direction():
    assert predicted_moves(np.array([[0.9, 1.0], [1.0, 0.9]]), 0, 1) is None


def test_ties_share_their_rank_and_their_claim_to_the_top():
    predicted, measured = np.array([2.0, 0, 0, 2, 1]), np.array([9.0, 1, 3, 2, 4])
    found = rank_agreement(predicted, measured)
    assert (found.rho, found.top_right) == (pytest.approx(spearmanr(predicted, measured).statistic), 0.5)
    assert rank_agreement(np.zeros(5), measured) is None
    assert rank_agreement(np.zeros(0), np.zeros(0)) is None


def test_noise_agrees_by_chance():
    found = [rank_agreement(*each) for each in np.random.default_rng(0).normal(size=(1000, 2, 10))]
    assert np.mean([each.rho for each in found]) == pytest.approx(0, abs=0.04)
    assert np.mean([each.top_right for each in found]) == pytest.approx(0.1, abs=0.03)
