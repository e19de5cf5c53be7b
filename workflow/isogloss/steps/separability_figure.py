"""Draws the cosines between concepts under one metric."""

from isogloss.figures.heatmaps import draw_separability
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_separability)
