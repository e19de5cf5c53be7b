"""Draws on-target against off-target shifts for one relation."""

from isogloss.figures.steering import draw_arrows
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_arrows)
