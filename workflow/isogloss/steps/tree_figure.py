"""Draws the tree of languages."""

from isogloss.figures.tree import draw_tree
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_tree)
