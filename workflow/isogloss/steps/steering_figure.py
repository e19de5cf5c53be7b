"""Draws the sweep over strengths."""

from isogloss.figures.steering import draw_steering
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_steering)
