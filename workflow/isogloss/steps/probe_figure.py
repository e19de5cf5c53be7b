"""Draws two languages' contexts along every concept."""

from isogloss.figures.histograms import draw_probes
from isogloss.steps.drawing import run_figure

if __name__ == "__main__":
    run_figure(draw_probes)
