"""Draws the models side by side."""

from isogloss.figures.comparison import draw_comparison
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_comparison)
