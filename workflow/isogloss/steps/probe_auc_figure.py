"""Draws the probe AUC of every contrast along every concept."""

from isogloss.figures.heatmaps import draw_probe_auc
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_probe_auc)
