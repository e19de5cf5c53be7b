"""Draws the cosines between concepts under one metric."""

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.heatmaps import draw_separability
from isogloss.steps.drawing import Tables, run_figure
from isogloss.steps.runner import Step


def draw(step: Step, catalogue: Catalogue, tables: Tables) -> Figure:
    return draw_separability(catalogue, step.wildcards["metric"], tables["inner_products"])


if __name__ == "__main__":
    run_figure(draw)
