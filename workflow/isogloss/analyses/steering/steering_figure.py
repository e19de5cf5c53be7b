"""The sweep over strengths."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.style import in_a_row, legend_above, notice

_SWEPT = {
    "log_odds_shift": "Log-odds shift of held-out word pairs",
    "rank_change": "Ranks gained by the target words",
    "kl": "KL(unsteered ‖ steered), nats",
}


def draw_steering(catalogue: Catalogue, steering: pd.DataFrame) -> Figure:
    if steering.empty:
        return notice("No concept has enough word pairs to steer.")
    concepts = [concept for concept in catalogue.concepts.index if concept in set(steering.concept)]
    colours = catalogue.group_colours(concepts)
    groups = {concept: catalogue.group(concept) for concept in concepts}
    pushes = steering.assign(
        group=steering.concept.map(groups), push=steering.concept + "/" + steering.source
    )
    figure, panels = in_a_row(3, 2.6, 1.7)
    for axes, (measure, label) in zip(panels, _SWEPT.items(), strict=True):
        sns.lineplot(
            pushes,
            x="alpha",
            y=measure,
            hue="group",
            hue_order=list(reversed(colours)),  # the many contrasts across families go behind
            palette=colours,
            units="push",
            estimator=None,
            linewidth=0.6,
            alpha=0.8,
            marker="o" if pushes.alpha.nunique() == 1 else None,
            legend=False,
            ax=axes,
        )
        axes.set(xlabel="Strength α", ylabel=label)
    sizes = pushes.groupby("group").push.nunique()
    legend_above(
        figure, {f"{name} (n = {sizes[name]})": Line2D([], [], color=hue) for name, hue in colours.items()}
    )
    return figure


run = figure_step(draw_steering)
