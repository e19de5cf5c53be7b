"""Overlap against what a similarity between languages predicts."""

import pandas as pd
from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.scatter import reference_name, scatter_with_fit, why_untested
from isogloss.figures.style import grey_out, grid


def draw_similarity(
    catalogue: Catalogue, similarity: pd.DataFrame, similarity_points: pd.DataFrame
) -> Figure:
    figure, panels = grid(len(similarity), (3, 2.1))
    for axes, test in zip(panels, similarity.itertuples(), strict=True):
        points = similarity_points[similarity_points.reference == test.reference]
        if pd.isna(test.r):
            grey_out(
                axes,
                why_untested([str(test.status)], "needs four languages\nwith a similarity and enough pairs"),
            )
        else:
            scatter_with_fit(axes, points.predicted, points.cosine, test)
        axes.set_xlabel(f"{reference_name(test.reference)}:\nS(b,d) + S(a,c) − S(a,d) − S(b,c)")
    figure.supylabel("Cross-fitted cosine of a→b with c→d")
    return figure


run = figure_step(draw_similarity)
