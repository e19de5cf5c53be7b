"""On-target against off-target shifts for one relation: the paper's Figure 8."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.pinning import pin_ticks
from isogloss.figures.ranges import has_too_many
from isogloss.figures.style import GREY, PAGE_WIDTH, grid, legend_above, new_figure, note_left_out, notice


def _arrows(axes: Axes, triples: pd.DataFrame, colour: str) -> None:
    origin = [0] * len(triples)
    style: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1}
    faint = min(0.8, max(0.05, 12 / len(triples)))
    axes.axhline(0, color=GREY, linewidth=0.5, zorder=0)
    axes.axvline(0, color=GREY, linewidth=0.5, zorder=0)
    ends = triples.on_target, triples.off_target
    axes.quiver(
        origin, origin, *ends, color=colour, alpha=faint, width=0.008, rasterized=len(triples) > 100, **style
    )
    axes.quiver(
        0,
        0,
        ends[0].mean(),
        ends[1].mean(),
        color="black",
        edgecolor="white",
        linewidth=0.4,
        width=0.02,
        **style,
    )
    axes.text(0.98, 1, f"n = {len(triples)}", transform=axes.transAxes, ha="right", va="top", size=6)


def _means(catalogue: Catalogue, arrows: pd.DataFrame) -> Figure:
    """Draw one arrow for each language pair, where a panel for each would not fit."""
    figure = new_figure(PAGE_WIDTH, 2.8)
    axes, means = figure.add_subplot(), arrows.groupby("contrast")[["on_target", "off_target"]].mean()
    axes.axhline(0, color=GREY, linewidth=0.5, zorder=0)
    for row in means.itertuples():
        look = {
            "arrowstyle": "-|>",
            "color": catalogue.colour(row.Index),
            "shrinkA": 0,
            "shrinkB": 0,
            "lw": 0.6,
        }
        axes.annotate("", (row.on_target, row.off_target), (0, 0), arrowprops=look)
    axes.update_datalim([(0, 0), *means.to_numpy()])
    axes.autoscale_view()
    axes.set_aspect("equal", adjustable="datalim")
    return figure


def _panels(catalogue: Catalogue, arrows: pd.DataFrame, contrasts: list[str]) -> Figure:
    figure, panels = grid(len(contrasts), (1.4, 1.25))
    # All panels share their limits, with the same reach up and down, so that slopes compare.
    low, high = min([0, *arrows.on_target]), max([1e-6, *arrows.on_target])
    reach = max([(high - low) / 2.5, *arrows.off_target.abs()])
    for axes, contrast in zip(panels, contrasts, strict=True):
        axes.set_title(catalogue.title(contrast).replace("→", "↔"), pad=2)
        triples = arrows[arrows.contrast == contrast]
        axes.set(xlim=(low - 0.05 * high, 1.05 * high), ylim=(-1.05 * reach, 1.25 * reach))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(4))
            pin_ticks(axis)
        _arrows(axes, triples, catalogue.colour(contrast))
    return figure


def draw_arrows(catalogue: Catalogue, relation: str, relations: pd.DataFrame, arrows: pd.DataFrame) -> Figure:
    if (arrows := arrows[arrows.relation == relation]).empty:
        return notice("No language pair has both a direction and a triple of words.")
    shown = [contrast for contrast in catalogue.contrasts if contrast in set(arrows.contrast)]
    groups = catalogue.group_colours(shown)
    if has_too_many(len(shown)):
        figure, what, more = _means(catalogue, arrows), "a language pair's mean", {}
    else:
        figure = _panels(catalogue, arrows, shown)
        what, more = "one triple", {"mean": Line2D([], [], color="black", lw=2)}
    legend_above(
        figure, {f"{what}: {name}": Line2D([], [], color=hue, lw=1) for name, hue in groups.items()} | more
    )
    figure.supxlabel("On-target log-odds shift at α = 1: the translation against the word")
    figure.supylabel(f"Off-target log-odds shift: {catalogue.label(relation)}")
    counts = relations[relations.relation == relation].set_index("contrast").n_triples
    lacking = [contrast for contrast in catalogue.contrasts if contrast not in shown]
    for why, has_triples in (("with no triple of words", False), ("with too few word pairs", True)):
        note_left_out(figure, why, [catalogue.label(c) for c in lacking if bool(counts[c]) == has_triples])
    return figure


run = figure_step(draw_arrows)
