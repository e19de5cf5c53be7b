"""Draws which languages each push moves."""

from isogloss.figures.leakage import draw_leakage
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_leakage)
