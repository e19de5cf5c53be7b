"""What each push does to generated text."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.analyses.generation.continuations import FINAL, UNSTEERED
from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.heatmaps import language_heatmap
from isogloss.figures.style import grid, legend_above, new_figure, notice

_MOST_PANELS = 6
_OUTCOMES = {
    "target": ("in the target language", "#1b7837"),
    "source": ("in the source", "#9970ab"),
    "other": ("in another", "#d9c98c"),
    "looping": ("looping", "#8f8f8f"),
    "too_short": ("too short", "#e2e2e2"),
}
_METHODS = {"none": "No push", "final": "The paper's push", "residual": "Difference of means"}


def setting_name(method: str, layer: float, alpha: float) -> str:
    if method == UNSTEERED:
        return "no push"
    return f"last state, α = {alpha:g}" if method == FINAL else f"layer {layer:.0f}, α = {alpha:g}"


def _outcomes(axes: Axes, settings: pd.DataFrame, title: str) -> None:
    shares = settings.groupby(["method", "layer", "alpha"], sort=False, dropna=False)
    means = shares[[f"{outcome}_share" for outcome in _OUTCOMES]].mean()
    places, left = range(len(means)), 0 * means.target_share
    for outcome, (_, colour) in _OUTCOMES.items():
        axes.barh(places, means[f"{outcome}_share"], left=left, color=colour, linewidth=0)
        left += means[f"{outcome}_share"]
    axes.set_yticks(places, [setting_name(*setting) for setting in means.index])
    if len(means) == len(settings):  # a single push
        for label, row in zip(axes.get_yticklabels(), settings.itertuples(), strict=True):
            label.set_fontweight("bold" if row.best and row.method != UNSTEERED else "normal")
    for place, likelihood in enumerate(shares.log_likelihood.mean()):
        axes.text(
            1.02,
            place,
            "" if pd.isna(likelihood) else f"{likelihood:.1f}".replace("-", "−"),
            va="center",
            size=6,
        )
    axes.set(xlim=(0, 1), ylim=(len(means) - 0.4, -0.6), title=title, xlabel="Share of held-out prompts")


def _many_pushes(catalogue: Catalogue, scored: pd.DataFrame, height: float) -> Figure:
    codes = catalogue.paired_codes
    side = max(2, 0.24 * len(codes))
    figure = new_figure(2 * side + 2.6, side + height + 1.6)
    panels = figure.subplot_mosaic(
        [["all", "all"], ["final", "residual"]], height_ratios=[height - 0.4, side]
    )
    _outcomes(panels["all"], scored, f"Mean of {len(scored.groupby(['source', 'target']))} pushes")
    for method in ("final", "residual"):
        best = scored[(scored.method == method) & scored.best.astype(bool)]
        shares = best.pivot(index="source", columns="target", values="target_share")
        language_heatmap(
            panels[method], catalogue, shares, ".2f", codes, codes, vmin=0, vmax=1, cmap="Greens"
        )
        panels[method].set(title=f"{_METHODS[method]}: share in the target", xlabel="Target", ylabel="Source")
    return figure


def draw_generation(catalogue: Catalogue, generation: pd.DataFrame) -> Figure:
    scored = generation[generation.status == OK]
    if scored.empty:
        return notice(
            "No generated text was scored. That takes a causal model, a contrast\n"
            "to generate for, and languages that the identifier knows."
        )
    pushes = scored.groupby(["source", "target"], sort=False)
    height = 0.15 * pushes.size().max() + 0.6
    if len(pushes) > _MOST_PANELS:
        figure = _many_pushes(catalogue, scored, height)
    else:
        figure, panels = grid(len(pushes), (3.5, height), columns=2)
        figure.set_layout_engine("constrained", wspace=0.08)
        for axes, ((source, target), settings) in zip(panels, pushes, strict=True):
            title = f"{catalogue.name(source)} → {catalogue.name(target)} (n = {settings.n_prompts.max()})"
            _outcomes(axes, settings, title)
    legend_above(
        figure,
        {label: Patch(color=colour) for label, colour in _OUTCOMES.values()},
        5 if figure.get_figwidth() > 6 else 3,
    )
    best = "Mapped" if len(pushes) > _MOST_PANELS else "Bold"
    note = "At right: log likelihood a token under the unsteered model."
    figure.supxlabel(f"{note}\n{best}: each method's best setting on training prompts.", size=7)
    return figure


run = figure_step(draw_generation)
