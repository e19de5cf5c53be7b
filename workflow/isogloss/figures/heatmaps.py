"""Heatmaps over concepts, for separability (the paper's Figure 2) and probe AUC, and over languages."""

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
_MEASURES = {
    "causal": "Absolute cosine, causal inner product",
    "euclidean": "Absolute cosine, Euclidean inner product",
    "crossfit": "Absolute cross-fitted cosine, causal",
}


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


def draw_separability(
    catalogue: Catalogue, metric: str, inner_products: pd.DataFrame, overlap: pd.DataFrame
) -> Figure:
    """The matrix is symmetric, so its upper half is free for the control."""
    order = catalogue.concepts.index

    def cosines(name: str) -> pd.DataFrame:
        rows = inner_products[inner_products.metric == name]
        matrix = rows.pivot(index="concept_a", columns="concept_b", values="cosine")
        return matrix.abs().reindex(index=order, columns=order)

    shown = cosines(metric).where(np.tri(len(order), dtype=bool), cosines(f"shuffled_{metric}"))
    figure, axes = heatmap(catalogue, shown, _MEASURES[metric], vmin=0, vmax=1, cmap="rocket_r")
    steps = np.arange(len(order) + 1)
    axes.step(steps, steps, where="post", color="#222222", linewidth=0.6)
    title = "Above the diagonal, the control: shuffled rows"
    for row in (
        overlap[(overlap.metric == metric) & (overlap.kinship == "disjoint")]
        .dropna(subset="value")
        .itertuples()
    ):
        title += f"\nMean with no language in common: {row.value:.3f}, shuffled {row.shuffled:.3f}"
    axes.set(xlabel="Concept", ylabel="Concept", title=title)
    return figure


def draw_probe_auc(catalogue: Catalogue, probes: pd.DataFrame) -> Figure:
    scores = probes.pivot(index="contrast", columns="concept", values="auc")
    scores = scores.reindex(index=catalogue.contrasts, columns=catalogue.concepts.index)
    measure = "AUC: the second language projects higher"
    figure, axes = heatmap(catalogue, scores, measure, vmin=0, vmax=1, cmap="PRGn")
    own = scores.columns.get_indexer(scores.index) + 0.5
    axes.scatter(own, np.arange(len(own)) + 0.5, s=6, color="white", edgecolor="black", linewidth=0.3)
    axes.set(xlabel="Direction projected on (dot: their own)", ylabel="Languages of the contexts")
    return figure


def language_heatmap(
    axes: Axes, catalogue: Catalogue, values: pd.DataFrame, digits: str, **colouring: Any
) -> None:
    """`values` has language codes on both axes. Each cell shows its number."""
    codes = catalogue.languages.index
    names = list(map(catalogue.name, codes))
    values = values.reindex(index=codes, columns=codes).astype(float)
    numbers = values.map(lambda value: f"{value:z{digits}}".replace("-", "−"))
    axes.set_facecolor(PALE)
    ticks = {"xticklabels": names, "yticklabels": names}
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
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        for code, label in zip(codes, labels, strict=True):
            label.set_color(catalogue.hue(code))
