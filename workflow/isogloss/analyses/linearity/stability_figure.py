"""Each concept's held-out estimate, beside what sign flips and enciphered words give."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from isogloss.data.counts import SINGLE
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import is_narrow
from isogloss.figures.style import GREY, INK, PALE, legend_above, new_figure, note_left_out, notice

_SHUFFLED: dict[str, Any] = {"marker": "|", "ms": 5, "mew": 0.9, "lw": 0, "color": INK}
_ENCIPHERED: dict[str, Any] = {"marker": "d", "ms": 3, "mew": 0.7, "lw": 0, "mec": INK, "mfc": "none"}


def draw_stability(catalogue: Catalogue, linearity: pd.DataFrame) -> Figure:
    scores = linearity.set_index("concept").loc[catalogue.concepts.index].dropna(subset="heldout_cosine")
    if scores.empty:
        return notice("No concept has enough word pairs.")
    order, scores = list(scores.index), scores.assign(place=range(len(scores)))
    figure = new_figure(6, 0.135 * len(order) + 1)
    cosines, aucs = figure.subplots(1, 2, sharey=True)
    for row in scores.itertuples():
        colour = catalogue.colour(row.Index)
        dot = {
            "marker": "o" if pd.notna(row.q) else "x",
            "ms": 3.5,
            "color": colour,
            "mfc": colour if row.established else "white",
            "mew": 0.8,
        }
        if pd.notna(row.q):
            cosines.barh(row.place, 2 * row.flipped_cosine, 0.6, -row.flipped_cosine, color=GREY, lw=0)
        cosines.plot(row.heldout_cosine, row.place, **dot)
        if row.words != SINGLE:
            cosines.plot(row.split_cosine_shuffled, row.place, **_SHUFFLED)
            cosines.plot(row.split_cosine_enciphered, row.place, **_ENCIPHERED)
        aucs.plot([row.heldout_auc_low, row.heldout_auc_high], [row.place] * 2, color=colour, lw=0.9)
        aucs.plot(row.heldout_auc, row.place, **dot)
    aucs.axvline(0.5, color=GREY, lw=1.2, zorder=0)
    cosines.set_yticks(scores.place, list(map(catalogue.short if is_narrow() else catalogue.label, order)))
    cosines.set(xlim=(min(-0.1, cosines.get_xlim()[0]), 1.03), ylim=(len(order) - 0.4, -0.6))
    cosines.set_xlabel("Cosine of the training and held-out directions")
    aucs.set(xlim=(min(0.4, aucs.get_xlim()[0]), 1.02), xlabel="Held-out AUC, with its 95% interval")
    for axes in (cosines, aucs):
        axes.grid(axis="y", color=PALE, lw=0.5)
    key = {
        "stable, and more than spelling": Line2D([], [], marker="o", ms=3.5, lw=0, color=INK),
        "not shown to be": Line2D([], [], marker="o", ms=3.5, lw=0, color=INK, mfc="white", mew=0.8),
        "control: chance (90% of sign flips)": Patch(color=GREY, lw=0),
    }
    if (scores.words != SINGLE).any():
        key["control: shuffled rows"] = Line2D([], [], **_SHUFFLED)
        key["placebo: both languages enciphered"] = Line2D([], [], **_ENCIPHERED)
    if scores.q.isna().any():
        key["under five held-out word pairs: no test"] = Line2D(
            [], [], marker="x", ms=3.5, lw=0, color=INK, mew=0.8
        )
    legend_above(figure, key, 2 if len(key) > 3 else 3)
    note_left_out(figure, "with too few word pairs", list(catalogue.concepts.label.drop(order)))
    return figure


run = figure_step(draw_stability)
