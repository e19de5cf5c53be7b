import numpy as np
import pytest

from isogloss.geometry.head import soft_cap
from isogloss.geometry.leakage import log_mass_change, sparing_direction


@pytest.mark.parametrize("cap", [np.inf, 3.0])
def test_the_change_in_log_mass_equals_a_dense_softmax(cap):
    rng, alphas = np.random.default_rng(0), np.array([0, 0.5, 20])
    base, slope = rng.normal(size=(6, 40)), rng.normal(size=40)
    weights = np.exp(soft_cap(base + alphas[:, None, None] * slope, cap))
    totals, masses = weights.sum(axis=2), np.log(weights[..., :7].sum(axis=2) / weights.sum(axis=2))
    found = log_mass_change(base[:, :7], slope[:7], alphas, cap, np.log(totals / totals[0]))
    np.testing.assert_allclose(found, (masses - masses[0]).mean(axis=1), atol=1e-9)


def test_a_sparing_direction_has_no_part_along_the_bystanders_and_keeps_the_rest():
    rng = np.random.default_rng(0)
    means, own = rng.normal(size=(3, 20)), rng.normal(size=20)
    own = own - np.linalg.pinv(means) @ means @ own
    twice = np.concatenate([means, means[:1]])
    assert sparing_direction(own + means.sum(axis=0), twice) == pytest.approx(own / np.linalg.norm(own))
    assert sparing_direction(means[0] - means[1], means) is None
