"""Overlap against what a similarity between languages predicts."""

import pandas as pd
from matplotlib.figure import Figure

from isogloss.concepts import NEEDS_ALL_PAIRS
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.scatter import reference_name, scatter_with_fit
from isogloss.figures.style import grid, note_left_out, notice


def draw_similarity(
    catalogue: Catalogue, similarity: pd.DataFrame, similarity_points: pd.DataFrame
) -> Figure:
    if (similarity.status == NEEDS_ALL_PAIRS).any():
        return notice("This needs all pairs of languages,\nand the setting contrasts leaves some out.")
    if (tested := similarity.dropna(subset="r")).empty:
        return notice("This needs four languages\nwith a similarity and enough word pairs.")
    figure, panels = grid(len(tested), (3, 2.1))
    for axes, test in zip(panels, tested.itertuples(), strict=True):
        points = similarity_points[similarity_points.reference == test.reference]
        scatter_with_fit(axes, points.predicted, points.cosine, test)
        axes.set_xlabel(f"{reference_name(test.reference)}:\nS(b,d) + S(a,c) − S(a,d) − S(b,c)")
    figure.supylabel("Cross-fitted cosine of a→b with c→d")
    lacking = similarity.reference[similarity.r.isna()]
    note_left_out(figure, "with too few languages", list(map(reference_name, lacking)))
    return figure


run = figure_step(draw_similarity)
