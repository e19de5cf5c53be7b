"""Draws what each push does to generated text."""

from isogloss.figures.generation import draw_generation
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_generation)
