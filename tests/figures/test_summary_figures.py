"""The figures that compare models and variants, from made-up headline numbers."""

from itertools import combinations, pairwise, product

import pandas as pd
import pytest

from isogloss.analyses.summary.comparison_figure import draw_comparison
from isogloss.analyses.summary.robustness_figure import draw_robustness
from isogloss.figures.style import apply_style, is_notice

MODELS = ["step-500", "step-1000", "base"]
UNTESTED = pd.DataFrame(columns=["model_a", "model_b", "r", "q", "n"])


@pytest.fixture(autouse=True)
def _style():
    apply_style()


def headlines(*measures):
    rows = pd.DataFrame(product(sorted(MODELS), measures), columns=["model", "measure"])
    return rows.assign(value=rows.model.map(MODELS.index) * 0.00125)


def test_models_keep_the_configs_order_and_only_measured_panels_are_drawn():
    table = headlines("median_heldout_cosine", "overlap_causal", "cognates_r")
    figure = draw_comparison(
        table.assign(value=table.value.mask(table.measure == "cognates_r")), UNTESTED, MODELS
    )
    figure.draw_without_rendering()
    assert len(figure.axes) == 2
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == MODELS
    assert list(figure.axes[0].lines[1].get_xdata()) == [0, 0.00125, 0.0025]
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert not any(left.overlaps(right) for left, right in pairwise(boxes))
    assert is_notice(draw_comparison(headlines("monitor_accuracy"), UNTESTED, MODELS))


def test_each_agreement_is_in_its_cell_whatever_the_order_of_the_models():
    agreement = pd.DataFrame(combinations(sorted(MODELS), 2), columns=["model_a", "model_b"])
    agreement = agreement.assign(r=[0.1, 0.2, 0.3], q=0.01, n=9)
    axes = draw_comparison(headlines("overlap_causal"), agreement, MODELS).axes[-1]
    assert [label.get_text() for label in axes.get_yticklabels()] == MODELS[1:]
    assert axes.collections[0].get_array().tolist() == [[0.3, None], [0.2, 0.1]]


def test_variants_have_the_headlines_labels_and_no_empty_panel():
    main = headlines("median_pairs", "overlap_causal", "cognates_r").assign(variant="main", low=0, high=1)
    varied = main[main.measure != "overlap_causal"].assign(variant="other")
    varied["value"] = varied.value.mask(varied.measure == "cognates_r")
    (axes,) = draw_robustness(pd.concat([main, varied]), MODELS).axes
    assert axes.get_title().replace("\n", " ") == "Word pairs per language pair, median"
    assert [label.get_text() for label in axes.get_yticklabels()] == MODELS
