"""Overlap against what a similarity between languages predicts."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from isogloss.figures.catalogue import ACROSS, Catalogue
from isogloss.figures.style import grey_out, grid, stated

_NAMES = {"cognates": "Cognate share", "edit": "Edit similarity"}


def reference_name(reference: str) -> str:
    return _NAMES.get(reference, reference)


def scatter_with_fit(axes: Axes, x: pd.Series, y: pd.Series, test: Any) -> None:
    many = len(x) > 600
    dots = {"s": 3 if many else 7, "alpha": 0.3 if many else 0.65, "linewidth": 0, "rasterized": many}
    sns.scatterplot(x=x.to_numpy(), y=y.to_numpy(), color=ACROSS, ax=axes, **dots)
    reach = np.array([x.min(), x.max()])
    axes.plot(reach, np.polyval(np.polyfit(x, y, 1), reach), color="black", lw=1)
    chance = "too few to test" if pd.isna(test.p) else f"{stated('p', test.p)}, {stated('q', test.q)}"
    axes.set_title(
        f"r = {test.r:z.2f}, {chance}\n".replace("-", "−") + f"{test.n_languages} languages, n = {test.n}"
    )


def draw_similarity(
    catalogue: Catalogue, similarity: pd.DataFrame, similarity_points: pd.DataFrame
) -> Figure:
    figure, panels = grid(len(similarity), (3, 2.1))
    for axes, test in zip(panels, similarity.itertuples(), strict=True):
        points = similarity_points[similarity_points.reference == test.reference]
        if pd.isna(test.r):
            grey_out(axes, "needs four languages\nwith a similarity and enough pairs")
        else:
            scatter_with_fit(axes, points.predicted, points.cosine, test)
        axes.set_xlabel(f"{reference_name(test.reference)}:\nS(b,d) + S(a,c) − S(a,d) − S(b,c)")
    figure.supylabel("Cross-fitted cosine of a→b with c→d")
    return figure
