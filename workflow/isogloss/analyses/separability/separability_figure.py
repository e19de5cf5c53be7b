"""The cosines between concepts under one metric: the paper's Figure 2."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.heatmaps import heatmap
from isogloss.figures.style import notice

_MEASURES = {
    "causal": "Absolute cosine, causal inner product",
    "euclidean": "Absolute cosine, Euclidean inner product",
    "crossfit": "Absolute cross-fitted cosine, causal",
}


def draw_separability(
    catalogue: Catalogue, metric: str, inner_products: pd.DataFrame, overlap: pd.DataFrame
) -> Figure:
    """Draw the matrix with the control in its upper half, which would otherwise mirror the lower."""
    if inner_products.empty:
        return notice("No concept has enough word pairs.")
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


run = figure_step(draw_separability)
