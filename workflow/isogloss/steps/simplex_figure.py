"""Draws a family's simplex."""

from isogloss.figures.hierarchy import draw_simplex
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_simplex)
