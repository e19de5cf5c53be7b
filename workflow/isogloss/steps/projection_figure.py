"""Draws a family's 2D projections."""

from isogloss.figures.hierarchy import draw_projections
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_projections)
