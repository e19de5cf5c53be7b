"""Draws how each relation carries over between languages."""

from isogloss.figures.transfer import draw_transfer
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_transfer)
