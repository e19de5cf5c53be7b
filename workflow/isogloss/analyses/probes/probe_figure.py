"""Two languages' contexts along every concept: the paper's Figure 3."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.histograms import PANEL, two_histograms
from isogloss.figures.style import grey_out, grid, legend_above


def draw_probes(
    catalogue: Catalogue, contrast: str, probes: pd.DataFrame, probe_projections: pd.DataFrame
) -> Figure:
    languages = list(catalogue.concepts.loc[contrast, ["source", "target"]])
    hues = catalogue.hue(languages[0]), catalogue.hue(languages[1])
    colours = (hues[0], "#222222") if hues[0] == hues[1] else hues
    figure, panels = grid(len(catalogue.concepts), PANEL)
    scores = probes[probes.contrast == contrast].set_index("concept").auc
    values = (
        probe_projections[probe_projections.language.isin(languages)]
        .groupby(["concept", "language"])
        .projection
    )
    counts = ["", ""]
    for axes, concept in zip(panels, catalogue.concepts.index, strict=True):
        axes.set_title(catalogue.title(concept), pad=2, weight="bold" if concept == contrast else "normal")
        if concept in scores:
            first, second = (values.get_group((concept, language)) for language in languages)
            counts = [f" (n = {len(first)})", f" (n = {len(second)})"]
            two_histograms(axes, first, second, colours, f"AUC {scores[concept]:.2f}")
        else:
            grey_out(axes, "too few pairs")
    labels = [
        f"{catalogue.name(code)} contexts{count}" for code, count in zip(languages, counts, strict=True)
    ]
    patches = Patch(color=colours[0], alpha=0.6, lw=0), Patch(fc=(colours[1], 0.2), ec=colours[1])
    legend_above(figure, dict(zip(labels, patches, strict=True)))
    figure.supxlabel("Projection of the context's state on the concept's direction")
    figure.supylabel("Density")
    return figure


run = figure_step(draw_probes)
