"""Draws each concept's pairs against random differences."""

from isogloss.figures.histograms import draw_linearity
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_linearity)
