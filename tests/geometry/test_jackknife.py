"""Intervals and differences over contrasts that share languages."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from isogloss.analyses.measures import ANY, SHARE, Measure, Sample, count_of
from isogloss.analyses.summary.uncertainty import difference, interval

TRIALS = 400


def contrasts(count, rng, by_language=1.0, statistic=np.median):
    """Each value is its two languages' parts and noise of its own, so the truth is 0."""
    parts = by_language * rng.normal(size=count)
    units = {
        (f"l{a}_l{b}",): [parts[a] + parts[b] + 0.5 * rng.normal()] for a, b in combinations(range(count), 2)
    }
    return Sample(units, statistic, ANY)


def interval_of(sample):
    return interval(Measure("", sample.statistic(np.array(list(sample.units.values()))), 0, sample))


def test_over_single_languages_it_is_students_interval_and_paired_test():
    a, b = np.random.default_rng(0).normal(size=(2, 7))
    one, other = (Sample({(f"l{n}",): [x] for n, x in enumerate(each)}, np.mean, ANY) for each in (a, b))
    plain, found = stats.ttest_rel(a, b), difference(one, other)
    assert (found.low, found.high, found.p) == pytest.approx((*plain.confidence_interval(), plain.pvalue))
    assert interval_of(one) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())


@pytest.mark.parametrize("count", [4, 8, 14])
@pytest.mark.parametrize("statistic", [np.mean, np.median])
def test_on_noise_an_interval_holds_the_truth_and_few_differences_pass(count, statistic):
    rng = np.random.default_rng(count)
    pairs = [[contrasts(count, rng, statistic=statistic) for _ in range(2)] for _ in range(TRIALS)]
    covered = np.mean([low < 0 < high for low, high in (interval_of(one) for one, _ in pairs)])
    passed = np.mean([difference(*pair).p < 0.05 for pair in pairs])
    naive = np.mean(
        [
            stats.ttest_rel(*(np.ravel(list(each.units.values())) for each in pair)).pvalue < 0.05
            for pair in pairs
        ]
    )
    print(count, statistic.__name__, covered, passed, naive)  # for the docs
    assert 0.92 < covered < 1
    assert 0 < passed < 0.08
    assert naive > 2 * passed  # treating contrasts as independent would not do


def test_on_noise_the_interval_of_an_overlap_errs_on_the_wide_side():
    """Languages are random vectors in 20 dimensions, so contrasts with none in common are independent."""
    rng, quartets = np.random.default_rng(0), combinations(combinations(range(8), 2), 2)
    disjoint = np.array([(*one, *other) for one, other in quartets if not {*one} & {*other}])
    truth, covered = 2 * stats.beta(9.5, 9.5).expect(lambda share: abs(share - 0.5)), []
    for languages in rng.normal(size=(TRIALS, 8, 20)):
        one, other = (languages[disjoint[:, end]] - languages[disjoint[:, end + 1]] for end in (0, 2))
        cosines = (one * other).sum(axis=1) / np.linalg.norm(one, axis=1) / np.linalg.norm(other, axis=1)
        units = {
            (f"{a}_{b}", f"{c}_{d}"): [abs(x)] for (a, b, c, d), x in zip(disjoint, cosines, strict=True)
        }
        low, high = interval_of(Sample(units, np.mean, SHARE))
        covered.append(low < truth < high)
        assert high - low < 0.6
    print(np.mean(covered))  # for the docs
    assert np.mean(covered) >= 0.95


def test_a_shift_is_found_through_what_the_models_share_on_the_contrasts_that_both_have():
    rng = np.random.default_rng(0)
    one = contrasts(8, rng, by_language=10, statistic=np.mean)
    shifted = {
        unit: [value - 1 + 0.3 * rng.normal()] for unit, (value,) in one.units.items() if "l0" not in unit[0]
    }
    found = difference(one, one._replace(units=shifted))
    assert found.n == 21
    assert 0.5 < found.low < 1 < found.high < 1.5
    assert found.p < 0.001
    assert difference(one, one) == (28, 0, 0, 0, 1)
    assert difference(one, one._replace(units={})) == (0, None, None, None, None)


def test_an_interval_keeps_its_bounds_and_needs_three_languages():
    rows = [{"concept": name, "q": q} for name, q in (("a_b", "1"), ("a_c", "0"), ("b_c", "0"))]
    assert interval(count_of("", rows, lambda row: row["q"] == "0")) == (0, 3)
    assert interval(Measure("", 0.5, 1, Sample({("a_b",): [0.5]}, np.mean, SHARE))) == (None, None)
