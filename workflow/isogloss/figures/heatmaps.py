"""Heatmaps over concepts, and over languages."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.page import PAGE_WIDTH, WIDTH, is_narrow, width_for
from isogloss.figures.style import PALE, legend_above, new_figure

_CELL, _LEAST_CELL, _LEAST_NUMBERED_CELL = 0.135, 0.083, 0.24  # inches
_MISSING = "#c4c4c4"


def paint_cells(values: pd.DataFrame, ax: Axes, **look: Any) -> None:
    """Draw a heatmap with the figure hidden, or seaborn would render it all just to measure the labels."""
    figure = ax.get_figure(root=True)
    assert figure
    figure.set_visible(False)
    sns.heatmap(values, ax=ax, **look)
    figure.set_visible(True)


def _mark_groups(axes: Axes, catalogue: Catalogue, rows: list[str], columns: list[str]) -> None:
    for concepts, labels, rule in (
        (rows, axes.get_yticklabels(), axes.axhline),
        (columns, axes.get_xticklabels(), axes.axvline),
    ):
        for concept, label in zip(concepts, labels, strict=False):
            label.set_color(catalogue.colour(concept))
        groups = catalogue.concepts.group[concepts].to_numpy()
        for border in np.flatnonzero(groups[1:] != groups[:-1]):
            rule(int(border) + 1, color="#222222", linewidth=0.6 if labels else 0.2)


def _colour_strips(axes: Axes, catalogue: Catalogue, rows: list[str], columns: list[str]) -> None:
    """Draw strips of the groups' colours along the axes, where there are too many names to read."""
    look: dict[str, Any]
    depth, look = len(columns) / 40, {"align": "edge", "linewidth": 0, "clip_on": False, "antialiased": False}
    colours = [list(map(catalogue.colour, each)) for each in (rows, columns)]
    axes.barh(range(len(rows)), depth, 1, -1.3 * depth, color=colours[0], **look)
    axes.bar(range(len(columns)), depth, 1, len(rows) + 0.3 * depth, color=colours[1], **look)
    axes.xaxis.labelpad = axes.yaxis.labelpad = 10


def heatmap(
    catalogue: Catalogue, values: pd.DataFrame, measure: str, **colouring: Any
) -> tuple[Figure, Axes]:
    """Draw `values`, which has concepts on both axes, and gaps where one has too few word pairs."""
    rows, columns = list(values.index), list(values.columns)
    natural = max(_CELL, 2.2 / max(values.shape)) * len(columns) + 2.3
    width, below = width_for(natural), is_narrow(max(natural, PAGE_WIDTH)) and WIDTH.get() is not None
    # Names, or else codes, or else no labels, each with the inches that they take.
    ways: list[tuple[Callable[[str], str] | None, float]] = [(catalogue.label, 1.5), (catalogue.short, 0.62)]
    room = width - (0 if below else 0.8)
    name, margin = next((way for way in ways if (room - way[1]) / len(columns) >= _LEAST_CELL), (None, 0.4))
    figure = new_figure(
        natural, (room - margin) * len(rows) / len(columns) + margin + (0.85 if below else 0.6)
    )
    axes = figure.add_subplot(facecolor=_MISSING)
    bar = {"label": measure, "shrink": 0.6, "aspect": 30, "pad": 0.02} | (
        {"location": "bottom"} if below else {}
    )
    paint_cells(
        values.astype(float),
        ax=axes,
        square=True,
        xticklabels=list(map(name, columns)) if name else False,
        yticklabels=list(map(name, rows)) if name else False,
        cbar_kws=bar,
        rasterized=values.size > 5000,
        **colouring,
    )
    size = min(6.5, 70 * (room - margin) / len(columns))
    axes.tick_params(axis="x", length=0, labelrotation=90, labelsize=size)
    axes.tick_params(axis="y", length=0, labelrotation=0, labelsize=size)
    _mark_groups(axes, catalogue, rows, columns)
    if name is None:
        _colour_strips(axes, catalogue, rows, columns)
    key = {group: Patch(color=colour) for group, colour in catalogue.group_colours(rows + columns).items()}
    if values.isna().any(axis=None):
        key["too few word pairs"] = Patch(color=_MISSING)
    legend_above(figure, key, 5)
    return figure, axes


def square_side(count: int, least: float = 2) -> float:
    """Return the preferred side, in inches, of a heatmap of `count` languages."""
    return max(least, 0.24 * count)


def stacked_height(count: int) -> float:
    """Return the height of such a heatmap with its labels, where it fills a narrow figure's width."""
    return min(0.19 * count, width_for(PAGE_WIDTH) - 1.2) + 1.2


def language_heatmap(
    axes: Axes,
    catalogue: Catalogue,
    values: pd.DataFrame,
    digits: str,
    rows: list[str] | None = None,
    columns: list[str] | None = None,
    further: Mapping[str, str] | None = None,
    **colouring: Any,
) -> None:
    """Draw `values`, which has language codes on both axes. Cells show numbers if they fit.

    `further` names columns that are not languages, which come last.
    """
    rows, columns = (each or list(catalogue.languages.index) for each in (rows, columns))
    further = further or {}
    values = values.reindex(index=rows, columns=[*columns, *further]).astype(float)
    numbers = values.map(lambda value: f"{value:z{digits}}".replace("-", "−"))
    is_numbered = (width_for(np.inf) - 1.2) / values.shape[1] >= _LEAST_NUMBERED_CELL
    axes.set_facecolor(PALE)
    ticks = {
        "xticklabels": [*map(catalogue.name, columns), *further.values()],
        "yticklabels": list(map(catalogue.name, rows)),
    }
    paint_cells(
        values,
        ax=axes,
        annot=numbers if is_numbered else False,
        fmt="",
        annot_kws={"size": 6 if is_narrow() else 5.5},
        **ticks,
        **{"cbar": not is_numbered, "cbar_kws": {"shrink": 0.7, "aspect": 25}} | colouring,
    )
    axes.tick_params(axis="x", length=0, labelrotation=90)
    axes.tick_params(axis="y", length=0, labelrotation=0)
    for codes, labels in ((columns, axes.get_xticklabels()), (rows, axes.get_yticklabels())):
        for code, label in zip(codes, labels, strict=False):
            label.set_color(catalogue.hue(code))
    if further:
        axes.axvline(len(columns), color="#222222", linewidth=0.8)
