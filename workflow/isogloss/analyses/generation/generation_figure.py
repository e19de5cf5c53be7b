"""What each method does to generated text."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from isogloss.analyses.generation.continuations import (
    ANSWER_ONLY,
    FINAL,
    METHOD_NAMES,
    NORM_KEPT,
    PROMPT,
    RANDOM,
    RESIDUAL,
    UNSTEERED,
    WITH_PROMPT,
)
from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.heatmaps import language_heatmap, square_side, stacked_height
from isogloss.figures.page import is_narrow
from isogloss.figures.style import INK, grid, legend_above, new_figure, notice

_MOST_PANELS, _MOST_ROWS = 6, 40
_PARTS = {
    "success": ("success", "#1b7837"),
    "mixed": ("target language, but mixed or off topic", "#a6dba0"),
    "unjudged": ("target language, meaning not scored", "#92c5de"),
    "source": ("source language", "#9970ab"),
    "other": ("another language", "#d9c98c"),
    "looping": ("looping", "#8f8f8f"),
    "too_short": ("too short", "#e2e2e2"),
}
_WAYS = {
    ANSWER_ONLY: ", answer alone",
    NORM_KEPT: ", norm kept",
    WITH_PROMPT: ", and asking",
    RANDOM: ", random",
}
_CONTROL: dict[str, Any] = {"marker": "x", "ms": 3.5, "mew": 0.8, "color": INK, "lw": 0}
_BOUND: dict[str, Any] = {"color": INK, "lw": 0.7, "ls": ":"}


def setting_name(method: str, layer: float, alpha: float) -> str:
    if method in (UNSTEERED, PROMPT):
        return METHOD_NAMES[method]
    place = "last hidden state" if pd.isna(layer) else f"layer {layer:.0f}"
    return f"{place}, α = {alpha:g}{_WAYS.get(method, '')}"


def _with_parts(scored: pd.DataFrame) -> pd.DataFrame:
    """Divide up `target_share`, add the random vector's result to each row, and put baselines first."""
    is_judged, key = scored.success_share.notna(), ["source", "target", "layer", "alpha"]
    rows = scored.assign(
        result=scored.success_share.fillna(scored.target_share),
        success_share=scored.success_share.fillna(0),
        mixed_share=(scored.target_share - scored.success_share).fillna(0),
        unjudged_share=scored.target_share.mask(is_judged, 0),
    )
    twins = rows.loc[rows.method == RANDOM, [*key, "result"]].rename(columns={"result": "control"})
    rows = rows[rows.method != RANDOM].merge(twins, on=key, how="left")
    rows["control"] = rows.control.where(rows.method.isin([FINAL, RESIDUAL]))
    return rows.sort_values("method", key=lambda names: ~names.isin([UNSTEERED, PROMPT]), kind="stable")


def _outcomes(axes: Axes, settings: pd.DataFrame, title: str) -> None:
    groups = settings.groupby(["method", "layer", "alpha"], sort=False, dropna=False)
    means = groups[[*(f"{part}_share" for part in _PARTS), "control", "log_likelihood"]].mean()
    places, left = range(len(means)), 0 * means.success_share
    for part, (_, colour) in _PARTS.items():
        axes.barh(places, means[f"{part}_share"], left=left, color=colour, linewidth=0)
        left += means[f"{part}_share"]
    axes.plot(means.control, places, clip_on=False, zorder=3, **_CONTROL)
    for bound in ("floor_share", "ceiling_share"):
        axes.axvline(settings[bound].mean(), clip_on=False, **_BOUND)
    axes.set_yticks(places, [setting_name(*setting) for setting in means.index])
    if len(means) == len(settings):  # a single language pair
        axes.hlines(places, settings.success_low, settings.success_high, color=INK, lw=0.7)
        for label, row in zip(axes.get_yticklabels(), settings.itertuples(), strict=True):
            label.set_fontweight("bold" if row.best and row.method not in (UNSTEERED, PROMPT) else "normal")
    for place, likelihood in enumerate(means.log_likelihood):
        shown = "" if pd.isna(likelihood) else f"{likelihood:.1f}".replace("-", "−")
        axes.text(1.02, place, shown, va="center", size=6)
    axes.set(xlim=(0, 1), ylim=(len(means) - 0.4, -0.6), title=title, xlabel="Share of held-out prompts")


def _many_pushes(catalogue: Catalogue, scored: pd.DataFrame, height: float) -> Figure:
    codes = catalogue.paired_codes
    side = square_side(len(codes))
    if is_narrow(2 * side + 2.6):
        heights = [height + 0.6, *[stacked_height(len(codes))] * 2]
        figure = new_figure(2 * side + 2.6, sum(heights) + 0.8)
        parts = figure.subfigures(3, 1, height_ratios=heights, squeeze=False).flat
        panels = {
            name: part.add_subplot() for name, part in zip(("all", PROMPT, RESIDUAL), parts, strict=True)
        }
    else:
        figure = new_figure(2 * side + 2.6, side + height + 1.6)
        panels = figure.subplot_mosaic(
            [["all", "all"], [PROMPT, RESIDUAL]], height_ratios=[height - 0.4, side]
        )
    _outcomes(panels["all"], scored, f"Mean of {len(scored.groupby(['source', 'target']))} language pairs")
    judged = scored[scored.success_status == OK]
    mapped, what = (judged, "successes") if len(judged) else (scored, "share in the target")
    for method, name in ((PROMPT, "Asking"), (RESIDUAL, "Difference of means")):
        best = mapped[(mapped.method == method) & mapped.best.astype(bool)]
        shares = best.pivot(index="source", columns="target", values="result")
        language_heatmap(
            panels[method], catalogue, shares, ".2f", codes, codes, vmin=0, vmax=1, cmap="Greens"
        )
        panels[method].set(title=f"{name}: {what}", xlabel="Target", ylabel="Source")
    return figure


def draw_generation(catalogue: Catalogue, generation: pd.DataFrame) -> Figure:
    if not (generation.status == OK).any():
        return notice(
            "No generated text was scored. That needs a causal model, a language pair\n"
            "to generate for, and languages that the judges pass."
        )
    scored = _with_parts(generation[generation.status == OK])
    pushes = scored.groupby(["source", "target"], sort=False)
    is_abridged = is_narrow() and len(pushes) <= _MOST_PANELS and len(scored) > _MOST_ROWS
    if is_abridged:
        pushes = scored[scored.best.astype(bool)].groupby(["source", "target"], sort=False)
    height = 0.15 * pushes.size().max() + 0.6
    if len(pushes) > _MOST_PANELS:
        figure = _many_pushes(catalogue, scored, height)
    else:
        columns = 3 if len(pushes) == 3 else 2
        figure, panels = grid(
            len(pushes), (4 if scored.method.isin(list(_WAYS)).any() else 3.5, height), columns=columns
        )
        figure.set_layout_engine("constrained", wspace=0.08)
        for axes, ((source, target), settings) in zip(panels, pushes, strict=True):
            title = f"{catalogue.name(source)} → {catalogue.name(target)} (n = {settings.n_prompts.max()})"
            _outcomes(axes, settings, title)
    is_judged = scored.success_status == OK
    unused = ([] if is_judged.any() else ["success", "mixed"]) + (["unjudged"] if is_judged.all() else [])
    keys = {label: Patch(color=colour) for part, (label, colour) in _PARTS.items() if part not in unused}
    legend_above(
        figure,
        keys | {"random vector": Line2D([], [], **_CONTROL), "floor and ceiling": Line2D([], [], **_BOUND)},
        4 if figure.get_figwidth() > 6 else 2,
    )
    best = (
        "Mapped"
        if len(pushes) > _MOST_PANELS
        else "Line: 95% interval of success.\n" + ("Drawn" if is_abridged else "Bold")
    )
    note = "At right: log likelihood per token under the unsteered model."
    figure.supxlabel(f"{note}\n{best}: each method's best setting on training prompts.", size=7)
    return figure


run = figure_step(draw_generation)
