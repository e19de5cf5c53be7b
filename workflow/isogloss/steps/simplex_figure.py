"""Draws a family's simplex."""

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.hierarchy import draw_simplex
from isogloss.steps.drawing import Tables, run_figure
from isogloss.steps.runner import Step


def draw(step: Step, catalogue: Catalogue, tables: Tables) -> Figure:
    return draw_simplex(
        catalogue, step.settings["family"], tables["hierarchy"], tables["views"], tables["view_points"]
    )


if __name__ == "__main__":
    run_figure(draw)
