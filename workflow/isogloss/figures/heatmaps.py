"""Heatmaps over concepts, and over languages."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import PALE, new_figure

_CELL = 0.135  # inches
_MISSING = "#c4c4c4"


def _mark_groups(axes: Axes, catalogue: Catalogue, rows: list[str], columns: list[str]) -> None:
    for concepts, labels, rule in (
        (rows, axes.get_yticklabels(), axes.axhline),
        (columns, axes.get_xticklabels(), axes.axvline),
    ):
        for concept, label in zip(concepts, labels, strict=True):
            label.set_color(catalogue.colour(concept))
        groups = catalogue.concepts.group[concepts].to_numpy()
        for border in np.flatnonzero(groups[1:] != groups[:-1]):
            rule(int(border) + 1, color="#222222", linewidth=0.6)


def heatmap(
    catalogue: Catalogue, values: pd.DataFrame, measure: str, **colouring: Any
) -> tuple[Figure, Axes]:
    """`values` has concepts on both axes, and gaps where one has too few pairs."""
    cell = max(_CELL, 2.2 / max(values.shape))
    figure = new_figure(cell * values.shape[1] + 2.3, cell * values.shape[0] + 2.1)
    axes = figure.add_subplot(facecolor=_MISSING)
    rows, columns = list(values.index), list(values.columns)
    sns.heatmap(
        values.astype(float),
        ax=axes,
        square=True,
        xticklabels=list(map(catalogue.label, columns)),
        yticklabels=list(map(catalogue.label, rows)),
        cbar_kws={"label": measure, "shrink": 0.6, "aspect": 30, "pad": 0.02},
        rasterized=values.size > 5000,
        **colouring,
    )
    axes.tick_params(axis="x", length=0, labelrotation=90)
    axes.tick_params(axis="y", length=0, labelrotation=0)
    _mark_groups(axes, catalogue, rows, columns)
    key = {name: Patch(color=colour) for name, colour in catalogue.group_colours(rows + columns).items()}
    if values.isna().any(axis=None):
        key["too few pairs"] = Patch(color=_MISSING)
    figure.legend(
        key.values(), key.keys(), loc="outside lower center", ncols=5, handlelength=1, columnspacing=1.2
    )
    return figure, axes


def language_heatmap(
    axes: Axes,
    catalogue: Catalogue,
    values: pd.DataFrame,
    digits: str,
    rows: list[str] | None = None,
    columns: list[str] | None = None,
    **colouring: Any,
) -> None:
    """`values` has language codes on both axes, by default all the study's. Each cell shows its number."""
    rows, columns = (each or list(catalogue.languages.index) for each in (rows, columns))
    values = values.reindex(index=rows, columns=columns).astype(float)
    numbers = values.map(lambda value: f"{value:z{digits}}".replace("-", "−"))
    axes.set_facecolor(PALE)
    ticks = {
        "xticklabels": list(map(catalogue.name, columns)),
        "yticklabels": list(map(catalogue.name, rows)),
    }
    sns.heatmap(
        values,
        ax=axes,
        annot=numbers,
        fmt="",
        annot_kws={"size": 5.5},
        cbar=False,
        **ticks,
        **colouring,
    )
    axes.tick_params(axis="x", length=0, labelrotation=90)
    axes.tick_params(axis="y", length=0, labelrotation=0)
    for codes, labels in ((columns, axes.get_xticklabels()), (rows, axes.get_yticklabels())):
        for code, label in zip(codes, labels, strict=True):
            label.set_color(catalogue.hue(code))
