"""Overlap, vertices and families, each beside its control."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import is_narrow
from isogloss.figures.style import CONTROL_MARK, INK, PAGE_WIDTH, legend_above, new_figure, notice, stated
from isogloss.geometry.resampling import LEVEL

_METRICS = {"euclidean": "Euclidean", "rotated": "rotated Σ", "causal": "causal", "crossfit": "cross-fitted"}
_KINSHIPS = {
    "disjoint": "Pairs with no language in common",
    "shared_language": "Pairs that share a language",
}
_RANDOM: dict[str, Any] = CONTROL_MARK | {"marker": "+", "ms": 5}


def _estimate(axes: Axes, place: float, value: float, low: float, high: float, colour: str = INK) -> None:
    axes.plot([low, high], [place] * 2, color=colour, lw=1)
    axes.plot(value, place, "o", ms=3.5, color=colour)


def _overlap(axes: Axes, rows: pd.DataFrame, title: str) -> None:
    rows = rows.set_index("metric").reindex([*_METRICS, "causal_gain"])
    for place, row in enumerate(rows[:-1].itertuples()):
        _estimate(axes, place, row.value, row.low, row.high)
        axes.plot(row.shuffled, place, **CONTROL_MARK)
    axes.set_yticks(range(len(_METRICS)), list(_METRICS.values()))
    tests = [
        ("causal below Euclidean", rows.q["causal_gain"]),
        ("cross-fitted above shuffled", rows.q["crossfit"]),
    ]
    notes = [f"{claim}: {stated('q', q)}" for claim, q in tests if pd.notna(q)] or [
        "independent languages give 0.5"
    ]
    axes.set(xlim=(0, None), ylim=(len(_METRICS) - 0.5, -0.5), title="\n".join([title, *notes]))
    axes.set_xlabel(f"Mean absolute cosine (n = {rows.n['causal']:.0f})")


def _vertices(axes: Axes, catalogue: Catalogue, vertices: pd.DataFrame) -> None:
    codes = list(catalogue.languages.index)
    scores = vertices[vertices.estimator == "lda"].set_index(["tokens", "language"])
    for place, code in enumerate(codes):
        real = scores.loc["real", code]
        if pd.isna(real.heldout_accuracy):
            axes.text(0.02, place, "too few tokens", va="center", size=6, color="#777777")
            continue
        _estimate(axes, place, real.heldout_accuracy, real.low, real.high, catalogue.hue(code))
        axes.plot(scores.heldout_accuracy["permuted", code], place, **CONTROL_MARK)
        axes.plot(scores.heldout_accuracy["random", code], place, **_RANDOM)
    counts = scores.n_heldout["real"]
    axes.set_yticks(range(len(codes)), [f"{catalogue.name(code)} ({counts[code]})" for code in codes])
    axes.set(xlim=(-0.02, 1.02), ylim=(len(codes) - 0.5, -0.5), title="Languages as vertices")
    axes.set_xlabel("Share of held-out tokens (n) nearest their own vertex")


def _families(axes: Axes, test: pd.Series) -> None:
    labels = []
    for place, (kind, name) in enumerate((("", "all own\ntokens"), ("distinct_", "without\nshared words"))):
        _estimate(axes, place, *(test[f"{kind}gap{end}"] for end in ("", "_low", "_high")))
        if not test[f"{kind}p"] < LEVEL:
            axes.plot(test[f"{kind}gap"], place, "o", ms=3.5, color=INK, mfc="white")
        axes.plot(test[f"{kind}permuted_gap"], place, **CONTROL_MARK)
        labels.append(f"{name}\n{stated('p', test[f'{kind}p']) if pd.notna(test[f'{kind}p']) else 'no test'}")
    axes.axvline(0, color="#cccccc", lw=0.6, zorder=0)
    axes.set_yticks(np.arange(2), labels)
    axes.set(ylim=(1.6, -0.6), title=f"Families (hollow: p ≥ {LEVEL})")
    axes.set_xlabel("Cross-fitted cosine within families, less between")


def draw_controls(
    catalogue: Catalogue, overlap: pd.DataFrame, vertices: pd.DataFrame, families: pd.DataFrame
) -> Figure:
    lower = max(1.1, 0.15 * len(catalogue.languages))
    # Each panel that has something to show, with its height in inches.
    panels: list[tuple[Callable[[Axes], None], float]] = [
        (partial(_overlap, rows=rows, title=title), 0.7 if is_narrow() else 1)
        for kinship, title in _KINSHIPS.items()
        if len(rows := overlap[overlap.kinship == kinship])
    ]
    if vertices.heldout_accuracy.notna().any():
        panels.append((partial(_vertices, catalogue=catalogue, vertices=vertices), lower))
    if pd.notna(families.p.iloc[0]):
        panels.append((partial(_families, test=families.iloc[0]), 0.9))
    if not panels:
        return notice("Too few languages have enough words.")
    columns = 1 if is_narrow() else min(2, len(panels))
    heights = [max(each for _, each in panels[at : at + columns]) for at in range(0, len(panels), columns)]
    figure = new_figure(PAGE_WIDTH, sum(heights) + 0.8 * len(heights) + 0.3)
    cells = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    for place, (draw, _) in enumerate(panels):
        draw(figure.add_subplot(cells[divmod(place, columns)]))
    key = {
        "the model, with its 95% interval": Line2D([], [], marker="o", ms=3.5, color=INK, lw=1),
        "shuffled rows or permuted labels": Line2D([], [], **CONTROL_MARK),
        "random tokens": Line2D([], [], **_RANDOM),
    }
    legend_above(figure, key)
    return figure


run = figure_step(draw_controls)
