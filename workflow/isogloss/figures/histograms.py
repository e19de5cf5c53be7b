"""Two samples for each concept, as a grid of histograms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.pinning import pin_ticks
from isogloss.figures.ranges import Samples
from isogloss.figures.style import grid, note_left_out

_PANEL = (1.4, 1.1)


def _two_histograms(axes: Axes, samples: Samples, note: str) -> None:
    """Fill the first and outline the second, so that they differ in more than colour."""
    both = np.concatenate(samples.values)
    for values, colour, solid in zip(samples.values, samples.colours, (True, False), strict=True):
        heights, edges = np.histogram(
            values, np.histogram_bin_edges(both, 30 if len(values) >= 50 else 15), density=True
        )
        look: dict[str, Any] = {
            "facecolor": (colour, 0.6 if solid else 0.2),
            "edgecolor": colour,
            "linewidth": 0 if solid else 0.9,
        }
        axes.fill_between(edges, 0, [*heights, heights[-1]], step="post", **look)
    axes.set(yticks=[], ylim=(0, (1.3 + 0.35 * note.count("\n")) * axes.dataLim.ymax))
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    pin_ticks(axes.xaxis)
    axes.text(0.5, 1, note, transform=axes.transAxes, ha="center", va="top", size=6)


def draw_histograms(
    catalogue: Catalogue,
    samples: Mapping[str, Samples],
    measure: str,
    notes: Mapping[str, str],
    bold: str = "",
) -> Figure:
    """Draw a panel with its note for each concept that has samples, with the title of `bold` in bold."""
    shown = [concept for concept in catalogue.concepts.index if concept in samples]
    figure, panels = grid(len(shown), _PANEL)
    for axes, concept in zip(panels, shown, strict=True):
        axes.set_title(catalogue.title(concept), pad=2, weight="bold" if concept == bold else "normal")
        _two_histograms(axes, samples[concept], notes[concept])
    figure.supxlabel(measure)
    figure.supylabel("Density")
    note_left_out(figure, "with too few word pairs", list(catalogue.concepts.label.drop(shown)))
    return figure
