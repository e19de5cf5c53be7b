"""Draws the pairs kept and lost for each concept."""

from isogloss.figures.coverage import draw_coverage
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_coverage)
