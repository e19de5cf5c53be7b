"""Draws each concept's pairs against random differences."""

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.histograms import draw_linearity
from isogloss.steps.drawing import Tables, run_figure
from isogloss.steps.runner import Step


def draw(step: Step, catalogue: Catalogue, tables: Tables) -> Figure:
    return draw_linearity(catalogue, tables["linearity"], tables["projections"])


if __name__ == "__main__":
    run_figure(draw)
