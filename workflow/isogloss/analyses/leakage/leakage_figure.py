"""Which languages rise under steering, beside placebo tokens, and how well other words predict it."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isogloss.analyses.leakage.roles import PLACEBO, placebo_name
from isogloss.concepts import is_contrast
from isogloss.figures.catalogue import ACROSS, Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.heatmaps import language_heatmap, square_side, stacked_height
from isogloss.figures.page import is_narrow
from isogloss.figures.style import GREY, new_figure, notice

_ROLES = {"bystander": (ACROSS, "o"), "source": ("#5e3c99", "v"), "target": ("#1b7837", "^")}


def _scatter(axes: Axes, pushes: pd.DataFrame, fits: pd.DataFrame, random: pd.DataFrame) -> None:
    key: dict[str, Artist] = {}
    for role, (colour, marker) in _ROLES.items():
        own = pushes[pushes.role == role]
        look = {
            "color": colour,
            "marker": marker,
            "s": 7,
            "alpha": 0.6,
            "linewidth": 0,
            "rasterized": len(own) > 600,
        }
        sns.scatterplot(x=own.forecast.to_numpy(), y=own["shift"].to_numpy(), ax=axes, **look)
        key[role] = Line2D([], [], color=colour, marker=marker, ms=4, mew=0, lw=0)
    if len(random):
        key["random vectors"] = axes.axhspan(
            random.shift_low.median(), random.shift_high.median(), color="#dddddd", lw=0, zorder=0
        )
    axes.axline((0, 0), slope=1, color=GREY, lw=0.7, zorder=0)
    axes.legend(key.values(), key.keys(), loc="upper left", handletextpad=0.3, handlelength=1)
    axes.set(xlabel="Rise predicted from training words", ylabel="Rise measured on held-out words")
    r = fits.forecast_r.median()
    axes.set_title(
        "Each steering vector and language"
        + (f"\namong bystanders, median r = {r:z.2f}" if pd.notna(r) else "")
    )


def _toward(axes: Axes, catalogue: Catalogue, pushes: pd.DataFrame, title: str) -> None:
    means = pushes.groupby(["target", "language"])["shift"].mean().unstack()
    placebos = {
        code: f"placebo: {placebo_name(code).removesuffix(' script')}"
        for code in pushes.language[pushes.role == PLACEBO]
    }
    reach = max(np.nanmax(means.abs().to_numpy()), 1e-6)
    language_heatmap(
        axes,
        catalogue,
        means,
        ".1f",
        catalogue.paired_codes,
        list(catalogue.languages.index),
        placebos,
        vmin=-reach,
        vmax=reach,
        cmap="PRGn",
        cbar=True,
        cbar_kws={"shrink": 0.7, "aspect": 25, "label": "Rise in logits, beyond the average token"},
    )
    axes.set(
        xlabel="Language whose words are measured",
        ylabel="Language that the model is steered toward",
        title=title,
    )


def draw_leakage(
    catalogue: Catalogue, leakage: pd.DataFrame, leakage_fit: pd.DataFrame, leakage_random: pd.DataFrame
) -> Figure:
    alpha = leakage.alpha.max()
    pushes, fits = (
        rows[rows.concept.map(is_contrast).astype(bool) & (rows.alpha == alpha)]
        for rows in (leakage, leakage_fit)
    )
    if not (pushes.role != "source").any():
        return notice("No language pair has enough word pairs and held-out words to steer.")
    side = square_side(len(catalogue.languages) + pushes.language[pushes.role == PLACEBO].nunique(), 2.4)
    if is_narrow(side + 4.6):
        heights = [stacked_height(len(catalogue.paired_codes)), 2.6]
        figure = new_figure(side + 4.6, sum(heights))
        left, right = (
            part.add_subplot() for part in figure.subfigures(2, 1, height_ratios=heights, squeeze=False).flat
        )
    else:
        figure = new_figure(side + 4.6, side + 1.1)
        left, right = figure.subplots(1, 2, width_ratios=[side + 0.4, 2.5])
    # A language that is steered away from falls for that reason alone.
    _toward(
        left,
        catalogue,
        pushes[pushes.role != "source"],
        f"Which languages' words does steering raise?\nMean over source languages, at strength α = {alpha:g}",
    )
    _scatter(right, pushes, fits, leakage_random)
    return figure


run = figure_step(draw_leakage)
