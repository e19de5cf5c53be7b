"""Draws overlap against each similarity reference."""

from isogloss.figures.similarity import draw_similarity
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_similarity)
