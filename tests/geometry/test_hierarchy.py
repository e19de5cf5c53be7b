import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.geometry.hierarchy import TokenSet, measure_hierarchy, permute_labels
from isogloss.geometry.simplex import measure_simplex
from isogloss.geometry.vertices import ESTIMATORS, lda_vertex
from isogloss.geometry.views import family_views


def ledoit_wolf(tokens):
    """Lemmas 3.2 to 3.4 of Ledoit and Wolf (2004), term by term."""
    centred = tokens - tokens.mean(axis=0)
    sample = np.cov(tokens.T, bias=True)
    target = np.trace(sample) / len(sample) * np.eye(len(sample))
    distance = ((sample - target) ** 2).sum()
    error = min(distance, sum(((np.outer(x, x) - sample) ** 2).sum() for x in centred) / len(tokens) ** 2)
    return error / distance * target + (1 - error / distance) * sample


@given(st.integers(0, 1000), st.integers(3, 40))
def test_the_vertex_equals_the_textbook_one_with_fewer_or_more_tokens_than_dimensions(seed, count):
    rng = np.random.default_rng(seed)
    tokens = rng.normal(size=(count, 12)) * np.geomspace(0.2, 5, 12) + 1
    mean = tokens.mean(axis=0)
    axis = np.linalg.solve(ledoit_wolf(tokens), mean)
    np.testing.assert_allclose(lda_vertex(tokens), (mean @ axis) * axis / (axis @ axis), atol=1e-8)


def test_a_regular_tetrahedron():
    simplex = measure_simplex(np.eye(4), np.ones(4))
    np.testing.assert_allclose(simplex.lengths, [np.sqrt(2)] * 6)
    np.testing.assert_allclose(simplex.family_cosines, 0, atol=1e-12)
    assert simplex.volume == pytest.approx(1 / 3)


def test_two_vertices_make_a_segment():
    simplex = measure_simplex(np.array([[0.0, 0], [3, 4]]), np.array([1.0, 0]))
    assert (simplex.volume, *simplex.family_cosines) == pytest.approx((5, 0.6))


@pytest.mark.parametrize("vertex", ESTIMATORS.values())
def test_planted_languages_are_found_and_permuted_ones_are_not(vertex):
    rng = np.random.default_rng(0)
    sets = {
        code: TokenSet(rng.normal(size=(300, 50)) + 6 * np.eye(50)[index], np.arange(300) >= 200)
        for index, code in enumerate("abcd")
    }
    families = {"many": ["a", "b", "c"], "one": ["d"]}
    real = measure_hierarchy(sets, families, vertex)
    permuted = measure_hierarchy(permute_labels(sets, rng), families, vertex)
    assert np.mean(list(real.hits.values())) > 0.99
    assert np.mean(list(permuted.hits.values())) == pytest.approx(0.25, abs=0.06)
    assert list(real.pull.values()) == pytest.approx([0.25] * 4, abs=0.01)
    assert list(real.simplices) == ["many"]
    np.testing.assert_allclose(real.simplices["many"].lengths, 6 * np.sqrt(2), rtol=0.05)


@pytest.mark.parametrize(
    ("count", "solids"),
    [
        (1, []),
        (2, ["segment"]),
        (3, ["triangle"]),
        (4, ["triangle", "tetrahedron"]),
        (6, ["triangle", "simplex"]),
    ],
)
def test_views_keep_the_lengths_of_the_simplex(count, solids):
    rng, codes = np.random.default_rng(0), list("abcdef"[:count])
    vertices = {code: rng.normal(size=20) for code in codes}
    views = list(
        family_views(
            "F", {"F": codes}, {"F": rng.normal(size=20)}, vertices, dict(zip(codes, codes, strict=True))
        )
    )
    assert [view.kind for view in views if not view.kind.startswith("family")] == solids
    for view in views:
        np.testing.assert_allclose(view.axes @ view.axes.T, np.eye(len(view.axes)), atol=1e-12)
        if view.kind in ("segment", "triangle", "tetrahedron"):
            edge = vertices[view.languages[-1]] - vertices["a"]
            assert np.linalg.norm(view.axes @ edge) == pytest.approx(np.linalg.norm(edge))
