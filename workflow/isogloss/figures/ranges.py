"""Draws two samples for each concept as a line each, in place of histograms in a narrow figure."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.page import PAGE_WIDTH, is_narrow
from isogloss.figures.style import PALE, new_figure, note_left_out

MOST_PANELS = 12  # that fit a page in a column


class Samples(NamedTuple):
    values: Sequence[pd.Series]
    colours: Sequence[str]
    auc: float


def has_too_many(panels: int) -> bool:
    return is_narrow() and panels > MOST_PANELS


def draw_ranges(catalogue: Catalogue, samples: Mapping[str, Samples], measure: str, bold: str = "") -> Figure:
    """Draw a row for each concept that has samples, with the label of `bold` in bold."""
    order = [concept for concept in catalogue.concepts.index if concept in samples]
    figure = new_figure(PAGE_WIDTH, 0.125 * len(order) + 1.1)
    axes = figure.add_subplot()
    for place, concept in enumerate(order):
        values, colours, _ = samples[concept]
        for shift, own, colour, fill in zip((-0.17, 0.17), values, colours, (None, "white"), strict=True):
            low, middle, high = np.quantile(own, [0.05, 0.5, 0.95])
            axes.plot([low, high], [place + shift] * 2, color=colour, lw=1.1)
            axes.plot(middle, place + shift, "o", ms=2.6, mew=0.7, color=colour, mfc=fill)
    axes.set_yticks(range(len(order)), list(map(catalogue.label, order)), size=6)
    if bold in order:
        axes.get_yticklabels()[order.index(bold)].set_fontweight("bold")
    axes.set(ylim=(len(order) - 0.4, -0.6), xlabel=f"{measure}: median, and 5th to 95th percentile")
    axes.grid(axis="y", color=PALE, lw=0.5)
    scores = axes.secondary_yaxis("right")
    scores.set_ticks(range(len(order)), [f"{samples[c].auc:.2f}" for c in order], size=6)
    scores.tick_params(length=0)
    axes.set_title("AUC", loc="right", x=1.17, size=6)
    note_left_out(figure, "with too few word pairs", list(catalogue.concepts.label.drop(order)))
    return figure
