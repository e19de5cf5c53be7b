"""Draws a family's 2D projections."""

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.hierarchy import draw_projections
from isogloss.steps.drawing import Tables, run_figure
from isogloss.steps.runner import Step


def draw(step: Step, catalogue: Catalogue, tables: Tables) -> Figure:
    return draw_projections(
        catalogue, step.settings["family"], tables["hierarchy"], tables["views"], tables["view_points"]
    )


if __name__ == "__main__":
    run_figure(draw)
