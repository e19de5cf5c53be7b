"""Overlap, vertices and families, each beside its null model."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import is_narrow
from isogloss.figures.style import CONTROL_MARK, INK, PAGE_WIDTH, grey_out, legend_above, new_figure, stated
from isogloss.geometry.resampling import LEVEL

_METRICS = {"euclidean": "Euclidean", "rotated": "rotated Σ", "causal": "causal", "crossfit": "cross-fitted"}
_RANDOM: dict[str, Any] = CONTROL_MARK | {"marker": "+", "ms": 5}


def _estimate(axes: Axes, place: float, value: float, low: float, high: float, colour: str = INK) -> None:
    axes.plot([low, high], [place] * 2, color=colour, lw=1)
    axes.plot(value, place, "o", ms=3.5, color=colour)


def _overlap(axes: Axes, rows: pd.DataFrame, title: str) -> None:
    axes.set_title(title)
    if rows.empty:
        grey_out(axes, "too few contrasts")
        return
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
    if pd.isna(test.p):
        axes.set_title("Families")
        grey_out(axes, "needs two families,\none with two languages")
        return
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
    if is_narrow():
        figure = new_figure(PAGE_WIDTH, lower + 5.5)
        apart, sharing, corners, kin = figure.subplots(4, 1, height_ratios=[0.7, 0.7, lower, 0.9])
    else:
        figure = new_figure(PAGE_WIDTH, lower + 3)
        (apart, sharing), (corners, kin) = figure.subplots(2, 2, height_ratios=[1, lower])
    _overlap(apart, overlap[overlap.kinship == "disjoint"], "Contrasts with no language in common")
    _overlap(sharing, overlap[overlap.kinship == "shared_language"], "Contrasts that share a language")
    _vertices(corners, catalogue, vertices)
    _families(kin, families.iloc[0])
    key = {
        "the model, with its 95% interval": Line2D([], [], marker="o", ms=3.5, color=INK, lw=1),
        "shuffled rows or permuted labels": Line2D([], [], **CONTROL_MARK),
        "random tokens": Line2D([], [], **_RANDOM),
    }
    legend_above(figure, key)
    return figure


run = figure_step(draw_controls)
