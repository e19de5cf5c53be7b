"""Draws overlap, vertices and families beside their null models."""

from isogloss.figures.controls import draw_controls
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_controls)
