"""Draws each concept's held-out estimate beside sign flips."""

from isogloss.figures.stability import draw_stability
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_stability)
