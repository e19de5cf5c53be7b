"""The models' headline numbers side by side, and how well their overlap matrices agree."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from isogloss.figures.drawing import figure_step
from isogloss.figures.heatmaps import paint_cells
from isogloss.figures.labels import model_ticks
from isogloss.figures.page import PAGE_WIDTH, is_narrow
from isogloss.figures.style import CONTROL_MARK, INK, legend_above, new_figure, note_row, notice, stated

# Title: the measure, its control, and the control's name.
_PANELS = {
    "Training against held-out\ndirection, cosine": (
        "median_heldout_cosine",
        "median_flipped_cosine",
        "sign flips",
    ),
    "Causal overlap,\nmean |cos|": ("overlap_causal", "overlap_euclidean", "Euclidean"),
    "Cross-fitted overlap,\nmean |cos|": ("overlap_crossfit", "overlap_crossfit_shuffled", "shuffled rows"),
    "Overlap against\ncognate share, r": ("cognates_r", None, None),
    "Held-out tokens at their\nown vertex, by language": (
        "vertex_accuracy_by_language_real",
        "vertex_accuracy_by_language_permuted",
        "permuted labels",
    ),
    "Families' gap, without\nshared words": (
        "family_distinct_gap",
        "family_distinct_permuted_gap",
        "permuted families",
    ),
    "Shift of the top bystander\nunder steering": (
        "median_top_bystander_shift",
        "median_placebo_shift",
        "placebo",
    ),
    "Successful answers with\nthe difference of means": (
        "generation_success_residual",
        "generation_success_prompt",
        "asking",
    ),
}
_RESULT: dict[str, Any] = {"marker": "o", "ms": 4, "color": INK, "lw": 0}


def _agreement(axes: Axes, models: list[str], tested: pd.DataFrame) -> None:
    axes.set_title("Agreement of cross-fitted overlap, over pairs with no language in common")
    tested = tested.assign(
        note=[f"r = {row.r:.2f}, {stated('q', row.q)}\nn = {row.n}" for row in tested.itertuples()]
    )
    # The table has each two models once, in the order of their names.
    both = pd.concat([tested, tested.rename(columns={"model_a": "model_b", "model_b": "model_a"})])
    lower = both[both.model_a.map(models.index) < both.model_b.map(models.index)]
    rows, columns = ([each for each in models if each in set(lower[end])] for end in ("model_b", "model_a"))
    values, notes = (
        lower.pivot(index="model_b", columns="model_a", values=name).reindex(index=rows, columns=columns)
        for name in ("r", "note")
    )
    paint_cells(values, annot=notes, fmt="", vmin=-1, vmax=1, cmap="PRGn", cbar=False, linewidths=1, ax=axes)
    axes.set(xlabel="", ylabel="")
    axes.tick_params(length=0, labelrotation=0)


def _panel(axes: Axes, values: pd.DataFrame, ticks: list[str], title: str) -> None:
    measure, control, name = _PANELS[title]
    axes.axvline(0, color="#cccccc", lw=0.6)
    axes.plot(values[measure], range(len(ticks)), **_RESULT)
    if control:
        axes.plot(values[control], range(len(ticks)), **CONTROL_MARK)
    for place in (place for place, value in enumerate(values[measure]) if pd.isna(value)):
        note_row(axes, place, "not measured")
    axes.set_yticks(range(len(ticks)), ticks)
    axes.xaxis.set_major_locator(MaxNLocator(2))
    axes.set(title=title, xlabel=f"cross: {name}" if name else "", ylim=(len(ticks) - 0.5, -0.5), xmargin=0.1)


def draw_comparison(headlines: pd.DataFrame, agreement: pd.DataFrame, models: list[str]) -> Figure:
    """Draw the measures that some model has. `models` gives the order, which is the config's."""
    models = [name for name in models if name in set(headlines.model)]
    measures = [*{name for panel in _PANELS.values() for name in panel[:2] if name}]
    values = headlines.pivot(index="model", columns="measure", values="value")
    values = values.reindex(index=models, columns=measures)
    if not (titles := [title for title, panel in _PANELS.items() if values[panel[0]].notna().any()]):
        return notice("No model has a headline number to compare.")
    columns, (ticks, key) = min(2 if is_narrow() else 4, len(titles)), model_ticks(models)
    lines, tested = -(-len(titles) // columns), agreement.dropna(subset="r")
    heights = [lines * (0.2 * len(models) + 0.95), *[0.35 * (len(models) - 1) + 0.5] * (len(tested) > 0)]
    figure = new_figure(PAGE_WIDTH + 0.5 if len(tested) else 1.5 * max(columns, 2) + 1.5, sum(heights) + 0.3)
    above, *below = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False).flat
    cells = above.add_gridspec(lines, columns)
    for place, title in enumerate(titles):
        _panel(axes := above.add_subplot(cells[divmod(place, columns)]), values, ticks, title)
        axes.tick_params(labelleft=place % columns == 0)
    named = dict(zip(models, ticks, strict=True))
    for part in below:
        _agreement(part.add_subplot(), ticks, tested.replace({"model_a": named, "model_b": named}))
    if key:
        figure.supxlabel(key, size=7)
    legend_above(
        figure,
        {"result": Line2D([], [], **_RESULT), "what it is compared with": Line2D([], [], **CONTROL_MARK)},
    )
    return figure


run = figure_step(draw_comparison)
