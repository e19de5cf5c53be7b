"""Each concept's pairs against random differences: the paper's Figure 1."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.concepts import OK
from isogloss.data.counts import SINGLE
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.histograms import PANEL, two_histograms
from isogloss.figures.ranges import Samples, draw_ranges, has_too_many
from isogloss.figures.style import GREY, grey_out, grid, legend_above, stated

_MEASURE = "Leave-one-out projection on the concept's direction"


def _histograms(catalogue: Catalogue, scores: pd.DataFrame, values: Any) -> Figure:
    figure, panels = grid(len(catalogue.concepts), PANEL)
    for axes, concept in zip(panels, catalogue.concepts.index, strict=True):
        axes.set_title(catalogue.title(concept), pad=2)
        score = scores.loc[concept]
        if score.status == OK:
            random, pairs = (values.get_group((concept, kind)) for kind in ("random", "pair"))
            note = f"n = {score.n_pairs}, AUC {score.auc:.2f}"
            note += f"\nheld out {score.heldout_auc:.2f}" if pd.notna(score.heldout_auc) else ""
            note += f", {stated('q', score.q)}" if pd.notna(score.q) else ""
            two_histograms(axes, random, pairs, (GREY, catalogue.colour(concept)), note)
        else:
            grey_out(axes, f"too few pairs\n(n = {score.n_pairs})")
    figure.supxlabel(f"{_MEASURE} (causal inner product)")
    figure.supylabel("Density")
    return figure


def draw_linearity(catalogue: Catalogue, linearity: pd.DataFrame, projections: pd.DataFrame) -> Figure:
    scores, values = linearity.set_index("concept"), projections.groupby(["concept", "kind"]).projection
    if has_too_many(len(catalogue.concepts)):
        samples = {
            name: Samples(
                [values.get_group((name, kind)) for kind in ("random", "pair")],
                (GREY, catalogue.colour(name)),
                auc,
            )
            for name, auc in scores.auc.dropna().items()
        }
        figure = draw_ranges(catalogue, samples, _MEASURE)
    else:
        figure = _histograms(catalogue, scores, values)
    kind = "pairs" if (scores.words == SINGLE).all() else "token pairs"
    groups = {
        f"{kind}: {name}": Patch(fc=(hue, 0.2), ec=hue) for name, hue in catalogue.group_colours().items()
    }
    legend_above(figure, {"random differences": Patch(color=GREY, alpha=0.6, lw=0), **groups}, 3)
    return figure


run = figure_step(draw_linearity)
