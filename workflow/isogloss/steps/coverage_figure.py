"""Draws the pairs kept and lost for each concept."""

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.coverage import draw_coverage
from isogloss.steps.drawing import Tables, run_figure
from isogloss.steps.runner import Step


def draw(step: Step, catalogue: Catalogue, tables: Tables) -> Figure:
    return draw_coverage(catalogue, tables["coverage"], tables["linearity"])


if __name__ == "__main__":
    run_figure(draw)
