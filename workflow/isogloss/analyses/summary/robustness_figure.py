"""Each headline number under each variant of the study."""

from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from isogloss.analyses.registry import all_labels
from isogloss.figures.catalogue import MARKERS
from isogloss.figures.colours import hues
from isogloss.figures.drawing import figure_step
from isogloss.figures.labels import model_ticks
from isogloss.figures.page import is_narrow
from isogloss.figures.style import INK, PAGE_WIDTH, PALE, legend_above, new_figure, notice

_ROW = 0.8  # of the space between two models
_TITLE_LETTERS = 28


def _panel(axes: Axes, rows: pd.DataFrame, models: list[str], looks: dict[str, Line2D]) -> None:
    step = _ROW / len(looks)
    for row in rows.itertuples():
        place, look = list(looks).index(row.variant), looks[row.variant]
        middle = models.index(row.model)
        height = middle - _ROW / 2 + (place + 0.5) * step
        if place == 0:
            axes.fill_between([row.low, row.high], middle - _ROW / 2, middle + _ROW / 2, color=PALE, lw=0)
        axes.plot([row.low, row.high], [height] * 2, color=look.get_color(), lw=0.9)
        axes.plot(row.value, height, color=look.get_color(), marker=look.get_marker(), ms=3, mew=0)
    is_count = (rows.value % 1 == 0).all() and rows.value.max() > 1
    axes.xaxis.set_major_locator(MaxNLocator(3, integer=True, min_n_ticks=1) if is_count else MaxNLocator(2))
    axes.ticklabel_format(axis="x", useOffset=False)


def draw_robustness(robustness: pd.DataFrame, models: list[str]) -> Figure:
    """Draw the numbers that some variant measured. `models` gives the order of the study's own."""
    variants, measured = list(robustness.variant.unique()), robustness.dropna(subset="value")
    models = [name for name in dict.fromkeys([*models, *robustness.model]) if name in set(robustness.model)]
    varied = set(measured.measure[measured.variant != variants[0]])  # the first is the study itself
    if not (measures := {name: label.text for name, label in all_labels().items() if name in varied}):
        return notice("No variant has a headline number.")
    looks = {
        name: Line2D([], [], color=colour, marker=MARKERS[place % len(MARKERS)], ms=3.5, lw=0.9)
        for place, (name, colour) in enumerate(zip(variants, [INK, *hues(len(variants))], strict=False))
    }
    columns, (ticks, key) = 2 if is_narrow() else 4, model_ticks(models)
    lines = -(-len(measures) // columns)
    figure = new_figure(PAGE_WIDTH + 0.5, lines * (0.62 + len(models) * (0.06 * len(variants) + 0.08)) + 0.5)
    cells = figure.add_gridspec(lines, columns)
    for place, (measure, label) in enumerate(measures.items()):
        axes = figure.add_subplot(cells[divmod(place, columns)])
        _panel(axes, measured[measured.measure == measure], models, looks)
        axes.set_yticks(range(len(models)), [name if place % columns == 0 else "" for name in ticks])
        axes.set(title=fill(label, _TITLE_LETTERS), ylim=(len(models) - 0.5, -0.5))
    legend_above(figure, looks)
    if key:
        figure.supxlabel(key, size=7)
    return figure


run = figure_step(draw_robustness)
