"""Each headline number by step, with its interval."""

from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure

from isogloss.analyses.measures import DECIMAL
from isogloss.analyses.registry import all_labels
from isogloss.analyses.series.step_axis import line_style, show_steps
from isogloss.figures.drawing import figure_step
from isogloss.figures.style import GREY, INK, grid, notice
from isogloss.names import counted

_TITLE_LETTERS = 27


def draw_series(series: pd.DataFrame, name: str) -> Figure:
    series = series[series.series == name]
    measured = set(series.dropna(subset="value").measure)
    labels = {measure: label for measure, label in all_labels().items() if measure in measured}
    if not labels:
        return notice("No step has headline numbers.")
    figure, panels = grid(len(labels), (1.7, 1.45))
    for axes, (measure, label) in zip(panels, labels.items(), strict=True):
        rows = series[series.measure == measure]
        axes.fill_between(rows.step, rows.low, rows.high, color=GREY, alpha=0.4, lw=0)
        axes.plot(rows.step, rows.value, color=INK, **line_style(series.step))
        axes.set_title(fill(label.text, _TITLE_LETTERS))
        axes.locator_params(axis="y", nbins=4, integer=label.form != DECIMAL, min_n_ticks=1)
        axes.ticklabel_format(axis="y", useOffset=False)
        show_steps(axes, series.step)
    lacking = series[series.n.isna()].step.nunique()
    note = (
        f"\nDeleted before they were measured with the current settings: {counted(lacking, 'step')}."
        * bool(lacking)
    )
    figure.supxlabel(f"Training step of {name}{note}")
    return figure


run = figure_step(draw_series)
