"""Draws separability and the similarity test by depth."""

from isogloss.figures.layers import draw_layers
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_layers)
