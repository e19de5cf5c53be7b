"""The grids of histograms: linearity (the paper's Figure 1) and probes (its Figure 3)."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import GREY, grey_out, grid, legend_above, stated

_PANEL = (1.4, 1.1)


def _two_histograms(
    axes: Axes, filled: pd.Series, outlined: pd.Series, colours: tuple[str, str], note: str
) -> None:
    """One filled and one outlined, so that they differ in more than colour."""
    both = np.concatenate([filled, outlined])
    for values, colour, solid in ((filled, colours[0], True), (outlined, colours[1], False)):
        edges = np.histogram_bin_edges(both, 30 if len(values) >= 50 else 15)
        look = {"alpha": 0.6, "linewidth": 0} if solid else {"alpha": 0.2, "linewidth": 0.9}
        sns.histplot(
            x=values.to_numpy(), bins=edges, stat="density", element="step", color=colour, ax=axes, **look
        )
    axes.set(yticks=[], ylabel="", ylim=(0, (1.3 + 0.35 * note.count("\n")) * axes.dataLim.ymax))
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.text(0.5, 1, note, transform=axes.transAxes, ha="center", va="top", size=6)


def draw_linearity(catalogue: Catalogue, linearity: pd.DataFrame, projections: pd.DataFrame) -> Figure:
    figure, panels = grid(len(catalogue.concepts), _PANEL)
    scores, values = linearity.set_index("concept"), projections.groupby(["concept", "kind"]).projection
    for axes, concept in zip(panels, catalogue.concepts.index, strict=True):
        axes.set_title(catalogue.title(concept), pad=2)
        score = scores.loc[concept]
        if score.status == OK:
            random, pairs = (values.get_group((concept, kind)) for kind in ("random", "pair"))
            note = f"n = {score.n_pairs}, AUC {score.auc:.2f}"
            note += f"\nheld out {score.heldout_auc:.2f}" if pd.notna(score.heldout_auc) else ""
            note += f", {stated('q', score.q)}" if pd.notna(score.q) else ""
            _two_histograms(axes, random, pairs, (GREY, catalogue.colour(concept)), note)
        else:
            grey_out(axes, f"too few pairs\n(n = {score.n_pairs})")
    groups = {
        f"pairs: {name}": Patch(fc=(hue, 0.2), ec=hue) for name, hue in catalogue.group_colours().items()
    }
    legend_above(figure, {"random differences": Patch(color=GREY, alpha=0.6, lw=0), **groups}, 3)
    figure.supxlabel("Leave-one-out projection on the concept's direction (causal inner product)")
    figure.supylabel("Density")
    return figure


def draw_probes(
    catalogue: Catalogue, contrast: str, probes: pd.DataFrame, probe_projections: pd.DataFrame
) -> Figure:
    languages = list(catalogue.concepts.loc[contrast, ["source", "target"]])
    hues = catalogue.hue(languages[0]), catalogue.hue(languages[1])
    colours = (hues[0], "#222222") if hues[0] == hues[1] else hues
    figure, panels = grid(len(catalogue.concepts), _PANEL)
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
            _two_histograms(axes, first, second, colours, f"AUC {scores[concept]:.2f}")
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
