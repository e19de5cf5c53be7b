"""Draws the probe AUC of every contrast along every concept."""

from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.heatmaps import draw_probe_auc
from isogloss.steps.drawing import Tables, run_figure
from isogloss.steps.runner import Step


def draw(step: Step, catalogue: Catalogue, tables: Tables) -> Figure:
    return draw_probe_auc(catalogue, tables["probes"])


if __name__ == "__main__":
    run_figure(draw)
