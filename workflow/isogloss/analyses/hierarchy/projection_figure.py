"""A family's 2D projections: the paper's Figures 19 to 29."""

import pandas as pd
from matplotlib.figure import Figure

from isogloss.analyses.hierarchy.panels import SIMPLEX_TITLES, add_key, family_arrow, scatter_tokens
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import is_narrow
from isogloss.figures.style import grid, notice


def draw_projections(
    catalogue: Catalogue, family: str, hierarchy: pd.DataFrame, views: pd.DataFrame, view_points: pd.DataFrame
) -> Figure:
    views = views[(views.family == family) & ~views["view"].isin(SIMPLEX_TITLES)]
    if views.empty:
        return notice(
            f"{family} has nothing to be drawn against:\nfewer than two languages have enough tokens."
        )
    points = view_points[(view_points.family == family) & view_points.panel.isin(views.panel)]
    figure, panels = grid(len(views), (1.55, 1.5) if is_narrow() else (2.35, 2.1))
    for axes, view in zip(panels, views.itertuples(), strict=True):
        shown = points[points.panel == view.panel]
        scatter_tokens(axes, catalogue, family, shown, ["x", "y"])
        family_arrow(axes, shown)
        axes.set(xlabel=view.x_axis, ylabel=f"{view.y_axis}\n(orthogonal part)")
        axes.set_aspect("equal", adjustable="datalim")
        axes.locator_params(nbins=4, integer=True)  # longer labels collide in a column
    add_key(figure, catalogue, points, family, hierarchy)
    return figure


run = figure_step(draw_projections, whole=True)
