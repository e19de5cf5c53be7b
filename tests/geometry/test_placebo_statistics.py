"""The statistics behind the placebos, against plain float64 versions, on noise and on planted effects."""

import numpy as np
import pytest
from scipy import stats

from isogloss.geometry.arrays import cosine, unit
from isogloss.geometry.leakage import capped_changes, shifts
from isogloss.geometry.resampling import p_value, sign_flips
from isogloss.geometry.similarity import unexplained_cosines
from isogloss.geometry.spelling import KEYS, PARTS, contrast_spelling, fold_means, language_spelling
from isogloss.geometry.swaps import swapped_distances
from isogloss.geometry.transfer import flipped_agreement
from isogloss.geometry.whitening import Whitening

TOKENS, RANK = 1200, 32


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def means_of(rng, real=0.0, script=0.0):
    """A text and its ciphers, each with tokens of its own. `real` moves the first, and `script` all."""
    owners = rng.integers(1 + KEYS, size=TOKENS)
    counts = (owners == np.arange(1 + KEYS)[:, None]) * rng.integers(1, 9, TOKENS)
    places = 0.15 * rng.normal(size=(1 + KEYS, RANK)) + script * np.eye(RANK)[1]
    places[0] += real * unit(rng.normal(size=RANK))
    rows = rng.normal(size=(TOKENS, RANK)) + places[owners]
    return fold_means(rows, counts, rng.random(TOKENS) < 0.3, rng.integers(PARTS, size=TOKENS))


def passes(tests):
    return np.mean([stats.t.sf(each.t, each.df) < 0.05 for each in tests])


def test_fold_means_are_plain_weighted_means_without_each_part(rng):
    rows, counts = rng.normal(size=(300, 4)), rng.integers(0, 5, (2, 300))
    held_out, parts = rng.random(300) < 0.3, rng.integers(PARTS, size=300)
    found = fold_means(rows, counts, held_out, parts)
    for draw, text, fold in np.ndindex(found.shape[:3]):
        weights = np.sqrt(counts[text]) * (held_out == fold) * (parts != draw - 1)
        np.testing.assert_allclose(found[draw, text, fold], np.average(rows, 0, weights), atol=1e-12)
    assert fold_means(rows, counts, np.arange(300) < 1, parts) is None


def test_a_language_is_told_from_its_ciphers_and_one_more_cipher_is_not(rng):
    assert passes(language_spelling(means_of(rng, script=3)) for _ in range(100)) <= 0.05
    assert passes(language_spelling(means_of(rng, real=4)) for _ in range(20)) == 1
    means = means_of(rng, real=4)
    squared = [[(a[0] - b[0]) @ (a[1] - b[1]) for b in means[0]] for a in means[0]]
    found = language_spelling(means)
    assert found.distance == pytest.approx(np.mean(squared[0][1:]))
    assert found.enciphered_distance == pytest.approx(np.array(squared)[1:, 1:].sum() / KEYS / (KEYS - 1))


def test_a_script_makes_a_stable_contrast_that_is_not_beyond_spelling(rng):
    scripts = [contrast_spelling(means_of(rng), means_of(rng, script=3)) for _ in range(100)]
    assert np.mean([each.split_cosine_enciphered for each in scripts]) > 0.8
    assert passes(scripts) <= 0.08
    assert passes(contrast_spelling(means_of(rng, real=4), means_of(rng, real=4)) for _ in range(20)) > 0.8
    source, target = means_of(rng), means_of(rng, script=1)
    (training, held_out), *ciphers = (target - source)[0]
    found = contrast_spelling(source, target)
    assert found.split_cosine_enciphered == pytest.approx(np.mean([cosine(*each) for each in ciphers]))
    across = [(cosine(training, each[1]) + cosine(held_out, each[0])) / 2 for each in ciphers]
    assert found.enciphered_cosine == pytest.approx(np.mean(across))


def test_swapped_distances_equal_plain_float64(rng):
    counts, held_out = rng.integers(0, 4, (2, 6, 200)), rng.random(200) < 0.3
    rows, swaps = rng.normal(3, size=(200, 8)), rng.random((70, 6)) < 0.5
    whitening = Whitening(rows.mean(axis=0), rng.normal(size=(8, 7)))

    def plain(swap):
        texts = np.where(swap[:, None], counts[::-1], counts).sum(axis=1)
        one, other = (
            np.subtract(*(np.average(whitening.whiten(rows), 0, np.sqrt(text) * fold) for text in texts))
            for fold in (held_out, ~held_out)
        )
        return one @ other

    found = swapped_distances(counts, held_out, rows, whitening, swaps)
    np.testing.assert_allclose(found, list(map(plain, swaps)), atol=1e-6)


@pytest.mark.parametrize(("language", "least", "most"), [(0, 0.01, 0.1), (3, 0.95, 1)])
def test_swapping_blocks_is_not_fooled_by_their_topics(rng, language, least, most):
    rows, held_out, found = rng.normal(size=(400, 16)), rng.random(400) < 0.3, []
    for _ in range(100):
        topics = (
            rng.normal(size=(2, 12, 16)) / 4 + language * np.eye(16)[0] * np.array([0, 0.5])[:, None, None]
        )
        swaps = np.vstack([np.ones(12), sign_flips(12, 99, rng)]) < 0
        counts = rng.poisson(0.3 * np.exp(topics @ rows.T))
        observed, *null = swapped_distances(
            counts, held_out, rows, Whitening(np.zeros(16), np.eye(16)), swaps
        )
        found.append(p_value(observed, np.array(null)) < 0.05)
    assert least <= np.mean(found) <= most


@pytest.mark.parametrize(("shared", "least", "most"), [(0, 0.01, 0.1), (1, 0.95, 1)])
def test_a_relation_is_not_made_of_its_pairs_translating_each_other(rng, shared, least, most):
    seen, found = np.eye(10, dtype=bool), []
    for _ in range(200):
        meanings, signs = (
            rng.normal(size=(10, 16)) + shared,
            np.vstack([np.ones(10), sign_flips(10, 99, rng)]),
        )
        pairs = {code: unit(meanings + 0.3 * rng.normal(size=(10, 16))) for code in "abc"}
        languages = {code: (each, signs) for code, each in pairs.items()}
        agreement = flipped_agreement(languages, [("a", "b", seen), ("a", "c", seen)])
        found.append(p_value(agreement[0], agreement[1:]) < 0.05)
    assert least <= np.mean(found) <= most
    plain = [np.mean([(np.outer(s, s) * (pairs["a"] @ pairs[c].T))[~seen] for c in "bc"]) for s in signs]
    np.testing.assert_allclose(agreement, plain, atol=1e-12)


def test_a_shift_under_a_soft_cap_equals_the_plain_change_in_logits(rng):
    base, changes = 3 * rng.normal(size=(5, 1300)), rng.normal(1, size=(2, 1300))
    words, ordinary = np.arange(10, 40), np.arange(4, 1300)
    moved = 2 * np.tanh((base + changes[:, None]) / 2) - 2 * np.tanh(base / 2)
    plain = moved[:, :, words].mean(axis=(1, 2)) - moved[:, :, ordinary].mean(axis=(1, 2))
    np.testing.assert_allclose(shifts(capped_changes(base, changes, 2.0), [words], ordinary)[0], plain)


def test_cosines_that_follow_their_control_leave_nothing(rng):
    ends, control = np.array([(a, b) for a in range(5) for b in range(a)]), rng.normal(size=(10, 10))
    np.testing.assert_allclose(unexplained_cosines(0.1 + 2 * control, control, ends), 0, atol=1e-12)
