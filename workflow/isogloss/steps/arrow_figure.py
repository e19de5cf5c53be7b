"""Draws on-target against off-target shifts for one relation."""

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.steering import draw_arrows
from isogloss.steps.drawing import Tables, run_figure
from isogloss.steps.runner import Step


def draw(step: Step, catalogue: Catalogue, tables: Tables) -> Figure:
    return draw_arrows(catalogue, step.wildcards["relation"], tables["relations"], tables["arrows"])


if __name__ == "__main__":
    run_figure(draw)
