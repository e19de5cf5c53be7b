"""Ranks the languages by each monitor's balanced accuracy, measured beside forecast."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from isogloss.analyses.monitors.names import TRAINED_IN, WITHHELD
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import width_for
from isogloss.figures.style import GREY, INK, PAGE_WIDTH, PALE, legend_above, new_figure, notice

_MEASURED, _FORECAST, _CORRECTED = (
    f"{prefix}balanced_accuracy" for prefix in ("", "forecast_", "corrected_")
)
_MARKS: dict[str, tuple[str, float, dict[str, Any]]] = {  # a name, a place within the row, and a look
    _MEASURED: ("measured", -0.17, {"marker": "o", "color": "#0072B2"}),
    _FORECAST: (
        "forecast, with no labels",
        0.17,
        {"marker": "D", "color": "#D55E00", "mfc": "white", "mew": 0.7},
    ),
    _CORRECTED: ("measured, with its own threshold", -0.17, {"marker": "|", "color": "#009E73", "mew": 1.1}),
}
_TRAINING: dict[str, Any] = {"color": INK, "lw": 0.6, "ls": "--"}
_ROWS, _MOST_COLUMNS = 30, 3  # languages in a column before another is begun
_ROW, _ROOMY_ROW, _MARGINS = 0.118, 0.19, 0.65  # inches
_LONGEST_NAME = 24


def _name(catalogue: Catalogue, row: Any, is_crowded: bool) -> str:
    name = catalogue.name(row.language)
    if is_crowded and len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME - len(row.language) - 4].rstrip(' (')}… ({row.language})"
    return name + " †" * (row.forecast in WITHHELD)


def _column(axes: Axes, part: pd.DataFrame, names: list[str], rows: int, size: float) -> None:
    places = np.arange(len(part))
    for place in places[::2]:
        axes.axhspan(place - 0.5, place + 0.5, color=PALE, lw=0, alpha=0.6, zorder=0)
    axes.axvline(0.5, color=GREY, lw=0.8, zorder=1)
    for column, (_, shift, look) in _MARKS.items():
        if column != _CORRECTED:
            axes.hlines(places + shift, part[f"{column}_low"], part[f"{column}_high"], look["color"], lw=0.6)
        axes.plot(
            part[column],
            places + shift,
            ls="",
            ms=size * {_FORECAST: 0.85, _CORRECTED: 1.6}.get(column, 1),
            **look,
        )
    axes.set_yticks(places, names)
    axes.set_ylim(rows - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    if rows > _ROWS:
        axes.tick_params(axis="x", top=True, labeltop=True)


def _shape(count: int) -> tuple[int, int]:
    columns = min(math.ceil(count / _ROWS), _MOST_COLUMNS, max(1, int(width_for(PAGE_WIDTH) / 2.2)))
    return math.ceil(count / columns), columns


def _ranking(panel: SubFigure, catalogue: Catalogue, table: pd.DataFrame) -> None:
    table = table.iloc[
        np.argsort(-table[_MEASURED].fillna(table[_FORECAST]).fillna(-1).to_numpy(), kind="stable")
    ]
    (rows, columns), trained = _shape(len(table)), table[_MEASURED][table.forecast == TRAINED_IN]
    least = np.nanmin([0.5, *table[f"{_MEASURED}_low"], *table[f"{_FORECAST}_low"], *table[_CORRECTED]])
    for place, axes in enumerate(panel.subplots(1, columns, squeeze=False).flat):
        part = table.iloc[place * rows : (place + 1) * rows]
        names = [_name(catalogue, row, columns > 1) for row in part.itertuples()]
        _column(axes, part, names, rows, 2.6 if len(table) > _ROWS else 3.8)
        for accuracy in trained:
            axes.axvline(accuracy, zorder=1, **_TRAINING)
        axes.set(xlim=(least - 0.02, 1.01), xlabel="Balanced accuracy")
        axes.set_xticks(
            [tick for tick in np.arange(0, 1.01, 0.25 if columns > 1 else 0.1) if tick >= least - 0.02]
        )


def _title(name: str, table: pd.DataFrame, languages: int) -> str:
    lines = [name]
    if reasons := [text for why, text in WITHHELD.items() if why in {*table.forecast}]:
        lines.append(f"† no forecast: {', or '.join(reasons)}")
    if languages > len(table):
        lines.append(f"Left out, with neither labels nor a forecast: {languages - len(table)} of {languages}")
    return "\n".join(lines)


def draw_monitors(catalogue: Catalogue, monitor_languages: pd.DataFrame) -> Figure:
    shown = monitor_languages.dropna(subset=[_MEASURED, _FORECAST], how="all")
    if shown.empty:
        return notice("This model has no monitor.")
    monitors = dict(list(shown.groupby("monitor")))
    heights = [
        _shape(len(each))[0] * (_ROW if len(each) > _ROWS else _ROOMY_ROW) + _MARGINS
        for each in monitors.values()
    ]
    figure = new_figure(PAGE_WIDTH, sum(heights) + 0.3)
    panels = figure.subfigures(len(monitors), 1, height_ratios=heights, squeeze=False).flat
    for panel, (name, table) in zip(panels, monitors.items(), strict=True):
        _ranking(panel, catalogue, table)
        panel.suptitle(_title(str(name), table, (monitor_languages.monitor == name).sum()), size=7.5)
    key = {name: Line2D([], [], ls="", ms=4, **look) for name, _, look in _MARKS.values()}
    legend_above(figure, key | {"training language": Line2D([], [], **_TRAINING)})
    return figure


run = figure_step(draw_monitors)
