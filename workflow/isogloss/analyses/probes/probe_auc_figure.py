"""The probe AUC of every language pair along every concept."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.heatmaps import heatmap
from isogloss.figures.style import notice


def draw_probe_auc(catalogue: Catalogue, probes: pd.DataFrame) -> Figure:
    if probes.empty:
        return notice("No concept has enough word pairs.")
    scores = probes.pivot(index="contrast", columns="concept", values="auc")
    scores = scores.reindex(index=catalogue.contrasts, columns=catalogue.concepts.index)
    measure = "AUC: the second language projects higher"
    figure, axes = heatmap(catalogue, scores, measure, vmin=0, vmax=1, cmap="PRGn")
    own = scores.columns.get_indexer(scores.index) + 0.5
    axes.scatter(
        own,
        np.arange(len(own)) + 0.5,
        s=6 if len(own) < 40 else 2,
        color="white",
        edgecolor="black",
        linewidth=0.3,
    )
    axes.set(xlabel="Direction projected on (dot: their own)", ylabel="Languages of the contexts")
    return figure


run = figure_step(draw_probe_auc)
