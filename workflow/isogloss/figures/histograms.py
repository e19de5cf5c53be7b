"""One panel of a grid of histograms."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

PANEL = (1.4, 1.1)


def two_histograms(
    axes: Axes, filled: pd.Series, outlined: pd.Series, colours: tuple[str, str], note: str
) -> None:
    """One filled and one outlined, so that they differ in more than colour."""
    both = np.concatenate([filled, outlined])
    for values, colour, solid in ((filled, colours[0], True), (outlined, colours[1], False)):
        heights, edges = np.histogram(
            values, np.histogram_bin_edges(both, 30 if len(values) >= 50 else 15), density=True
        )
        look: dict[str, Any] = {
            "facecolor": (colour, 0.6 if solid else 0.2),
            "edgecolor": colour,
            "linewidth": 0 if solid else 0.9,
        }
        axes.fill_between(edges, 0, [*heights, heights[-1]], step="post", **look)
    axes.set(yticks=[], ylabel="", ylim=(0, (1.3 + 0.35 * note.count("\n")) * axes.dataLim.ymax))
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.text(0.5, 1, note, transform=axes.transAxes, ha="center", va="top", size=6)
