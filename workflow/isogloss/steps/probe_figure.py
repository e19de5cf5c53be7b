"""Draws two languages' contexts along every concept."""

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.histograms import draw_probes
from isogloss.steps.drawing import Tables, run_figure
from isogloss.steps.runner import Step


def draw(step: Step, catalogue: Catalogue, tables: Tables) -> Figure:
    return draw_probes(catalogue, step.wildcards["contrast"], tables["probes"], tables["probe_projections"])


if __name__ == "__main__":
    run_figure(draw)
