"""Figures from made-up tables, at a few languages and at many."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest

from isogloss.analyses.generation.generation_figure import draw_generation
from isogloss.analyses.hierarchy.projection_figure import draw_projections
from isogloss.analyses.hierarchy.simplex_figure import draw_simplex
from isogloss.analyses.linearity.linearity_figure import draw_linearity
from isogloss.analyses.probes.probe_auc_figure import draw_probe_auc
from isogloss.analyses.separability.separability_figure import draw_separability
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import apply_style
from isogloss.geometry.views import family_views

ODD = r"_$\frac{$ <b>"
NAMES = ["Brazilian Portuguese", "Norwegian Bokmål", "Русский", "Ελληνικά", "English", *"FGHIJKLMNOP"]


def catalogue_of(count, families):
    codes = [f"l{index:02d}" for index in range(count)]
    languages = pd.DataFrame(
        {"name": NAMES[:count], "family": sorted((families * count)[:count])}, index=codes
    )
    rows = {
        f"{a}_{b}": ("contrast", a, b, f"{languages.name[a]} → {languages.name[b]}", languages.family[a])
        for a, b in combinations(codes, 2)
    }
    rows[ODD[1:]] = ("relation", "first", "second", ODD, "relations")
    apply_style()
    return Catalogue(
        languages, pd.DataFrame(rows.values(), list(rows), ["kind", "source", "target", "label", "group"])
    )


def assert_apart(figure, texts):
    figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-0.5) for text in texts]
    assert [(a, b) for a, b in combinations(boxes, 2) if a.overlaps(b)] == []


@pytest.mark.parametrize("count", [3, 16])
def test_the_heatmap_shows_absolute_cosines_with_gaps_and_legible_labels(count):
    catalogue = catalogue_of(count, [ODD, "B"])
    usable = list(catalogue.concepts.index[1:])
    table = pd.DataFrame(
        [*product(usable, usable, ["causal"], [-0.25]), *product(usable, usable, ["shuffled_causal"], [0.1])],
        columns=["concept_a", "concept_b", "metric", "cosine"],
    )
    overlap = pd.DataFrame([{"kinship": "disjoint", "metric": "causal", "value": 0.25, "shuffled": 0.1}])
    figure = draw_separability(catalogue, "causal", table, overlap)
    shown = figure.axes[0].collections[0].get_array()
    assert shown.mask[0].all()
    assert (shown[1:, 1:] == np.where(np.tri(len(usable)), 0.25, 0.1)).all()
    assert "0.250, shuffled 0.100" in figure.axes[0].get_title()
    assert {ODD, "too few word pairs"} <= {text.get_text() for text in figure.legends[0].get_texts()}
    assert_apart(figure, figure.axes[0].get_yticklabels() + figure.axes[0].get_xticklabels())


def test_the_probe_heatmap_has_contexts_down_and_directions_across():
    probes = pd.DataFrame({"contrast": ["l00_l01"], "concept": ["l01_l02"], "auc": [0.9]})
    shown = draw_probe_auc(catalogue_of(3, ["A"]), probes).axes[0].collections[0].get_array()
    assert (shown[0, 2], shown.count()) == (0.9, 1)


def test_a_concept_with_too_few_pairs_is_left_out_and_titles_do_not_collide():
    catalogue, rng = catalogue_of(5, [ODD, "B"]), np.random.default_rng(0)
    concepts = list(catalogue.concepts.index)
    linearity = pd.DataFrame(
        {"concept": concepts, "n_pairs": 3, "status": ["too_few_pairs"] + ["ok"] * 10, "auc": 0.75}
    ).assign(heldout_auc=0.7, q=0.0004, words="single")
    projections = pd.DataFrame(product(concepts[1:], ["pair", "random"] * 20), columns=["concept", "kind"])
    figure = draw_linearity(catalogue, linearity, projections.assign(projection=rng.normal(size=400)))
    assert [axes.texts[0].get_text() for axes in figure.axes] == [
        "n = 3, AUC 0.75\nheld out 0.70, q < 0.001"
    ] * 10
    assert f"too few word pairs: {catalogue.label(concepts[0])}." in figure.get_supxlabel()
    assert_apart(figure, [axes.title for axes in figure.axes])


@pytest.mark.parametrize(("count", "solids"), [(1, 0), (2, 1), (3, 1), (4, 2), (6, 2)])
def test_families_of_any_size_name_each_vertex(count, solids):
    catalogue, rng = catalogue_of(count, [ODD]), np.random.default_rng(0)
    codes = list(catalogue.languages.index)
    vertices = {code: rng.normal(size=9) for code in codes}
    views, points = [], []
    for panel, view in enumerate(
        family_views(ODD, {ODD: codes}, {ODD: np.ones(9)}, vertices, catalogue.languages.name)
    ):
        views.append((ODD, panel, view.kind, *[*view.labels, ""][:3]))
        drawn = [("family", "", np.ones(9)), ("random", "", np.zeros(9))]
        drawn += [(kind, code, vertices[code]) for code in view.languages for kind in ("vertex", "heldout")]
        points += [
            (ODD, panel, kind, code, *[*view.axes @ vector, np.nan][:3]) for kind, code, vector in drawn
        ]
    tables = (
        pd.DataFrame(
            {
                "family": ODD,
                "estimator": "lda",
                "tokens": ["real", "permuted", "random"],
                "heldout_accuracy": 0.5,
                "n_heldout": 8,
            }
        ),
        pd.DataFrame(views, columns=["family", "panel", "view", "x_axis", "y_axis", "z_axis"]),
        pd.DataFrame(points, columns=["family", "panel", "kind", "language", *"xyz"]),
    )
    simplex, flat = draw_simplex(catalogue, ODD, *tables), draw_projections(catalogue, ODD, *tables)
    simplex.draw_without_rendering()
    flat.draw_without_rendering()
    written = {text.get_text().strip() for text in simplex.axes[-1].texts}
    if solids:
        assert (len(simplex.axes), len(flat.axes)) == (solids, count + 1)
        assert set(NAMES[:count]) <= written
    else:
        assert "forms no simplex" in written.pop()


def test_many_pushes_map_each_methods_best_setting_with_sources_down():
    catalogue = catalogue_of(4, ["A", "B"])
    settings = [("none", np.nan, 0, True), ("prompt", np.nan, 1, True), ("random", 2, 2, True)]
    settings += [("residual", 2, 1, False), ("residual", 2, 2, True)]
    generation = pd.DataFrame(
        [(*push, *setting) for push in permutations(catalogue.languages.index, 2) for setting in settings],
        columns=["source", "target", "method", "layer", "alpha", "best"],
    ).assign(status="ok", n_prompts=12, log_likelihood=-2, other_share=0, looping_share=0, too_short_share=0)
    generation["target_share"] = generation.alpha * np.where(generation.source == "l00", 0.4, 0.1)
    generation["source_share"] = 1 - generation.target_share
    generation["success_share"] = generation.target_share / np.where(generation.method == "random", 10, 2)
    generation = generation.assign(success_status="ok", floor_share=0.1, ceiling_share=0.9)
    means, asking, residual = draw_generation(catalogue, generation).axes
    assert means.get_title() == "Mean of 12 language pairs"
    assert [bar.get_width() for bar in means.containers[0]] == pytest.approx([0, 0.0875, 0.0875, 0.175])
    assert means.lines[0].get_xdata() == pytest.approx([np.nan, np.nan, np.nan, 0.035], nan_ok=True)
    for axes, alpha in ((asking, 1), (residual, 2)):
        shown = axes.collections[0].get_array()
        assert (shown[0, 1], shown[1, 0], shown.count()) == pytest.approx((0.2 * alpha, 0.05 * alpha, 12))
