"""Draws the sweep over strengths."""

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.steering import draw_steering
from isogloss.steps.drawing import Tables, run_figure
from isogloss.steps.runner import Step


def draw(step: Step, catalogue: Catalogue, tables: Tables) -> Figure:
    return draw_steering(catalogue, tables["steering"])


if __name__ == "__main__":
    run_figure(draw)
