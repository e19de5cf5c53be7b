"""Each concept's pairs against random differences: the paper's Figure 1."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.concepts import OK
from isogloss.data.counts import SINGLE
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.histograms import draw_histograms
from isogloss.figures.ranges import Samples, draw_ranges, has_too_many
from isogloss.figures.style import GREY, legend_above, notice, stated

_MEASURE = "Leave-one-out projection on the concept's direction"


def _note(score: Any) -> str:
    note = f"n = {score.n_pairs}, AUC {score.auc:.2f}"
    note += f"\nheld out {score.heldout_auc:.2f}" if pd.notna(score.heldout_auc) else ""
    return note + (f", {stated('q', score.q)}" if pd.notna(score.q) else "")


def draw_linearity(catalogue: Catalogue, linearity: pd.DataFrame, projections: pd.DataFrame) -> Figure:
    scores, values = linearity.set_index("concept"), projections.groupby(["concept", "kind"]).projection
    samples = {
        name: Samples(
            [values.get_group((name, kind)) for kind in ("random", "pair")],
            (GREY, catalogue.colour(name)),
            auc,
        )
        for name, auc in scores.auc[scores.status == OK].items()
    }
    if not samples:
        return notice("No concept has enough word pairs.")
    if has_too_many(len(catalogue.concepts)):
        figure = draw_ranges(catalogue, samples, _MEASURE)
    else:
        notes = {score.Index: _note(score) for score in scores.itertuples()}
        figure = draw_histograms(catalogue, samples, f"{_MEASURE} (causal inner product)", notes)
    kind = "word pairs" if (scores.words == SINGLE).all() else "token pairs"
    groups = {
        f"{kind}: {name}": Patch(fc=(hue, 0.2), ec=hue) for name, hue in catalogue.group_colours().items()
    }
    legend_above(figure, {"random differences": Patch(color=GREY, alpha=0.6, lw=0), **groups}, 3)
    return figure


run = figure_step(draw_linearity)
