"""At which layers, and in which languages, sentences are matched to their English translations."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import width_for
from isogloss.figures.style import GREY, INK, PAGE_WIDTH, legend_above, new_figure, notice

_MEASURE = "Sentences matched to their English"
_LANGUAGE = "#0072B2"
_MEANS: dict[str, tuple[str, dict[str, Any]]] = {
    "accuracy": ("mean", {"color": INK, "lw": 1.6}),
    "centred_accuracy": ("mean, languages centred", {"color": INK, "lw": 1.0, "ls": ":"}),
    "tokens_accuracy": ("baseline: token counts", {"color": "#5e3c99", "lw": 1.2, "ls": "--"}),
    "chance": ("chance", {"color": GREY, "lw": 1.2}),
}
_CELLS: dict[str, Any] = {"cmap": "viridis", "vmin": 0, "vmax": 1, "aspect": "auto", "interpolation": "none"}
_ROWS, _MOST_COLUMNS = 24, 3  # languages in a column before another is begun
_ROW, _CURVES = 0.115, 2.3  # inches


def _curves(axes: Axes, alignment: pd.DataFrame, accuracy: pd.DataFrame) -> None:
    axes.plot(accuracy.T, color=_LANGUAGE, lw=0.5, alpha=min(0.7, 2.2 / math.sqrt(len(accuracy))))
    for column, (_, look) in _MEANS.items():
        axes.plot(alignment.groupby("layer")[column].mean(), **look)
    axes.set(xlabel="Layer (0 is the embedding)", ylabel=_MEASURE, ylim=(-0.02, 1.02), xmargin=0.01)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _cells(axes: Axes, accuracy: pd.DataFrame, tokens: pd.Series, names: list[str], rows: int) -> AxesImage:
    """Draw a row for each language. The baseline has a column of its own, left of layer 0."""
    layers, bottom = accuracy.shape[1], len(accuracy) - 0.5
    width = max(1, layers / 12)
    control = tokens[accuracy.index].to_numpy()[:, None]
    axes.imshow(control, extent=(-0.5 - 2.5 * width, -0.5 - width, bottom, -0.5), **_CELLS)
    image = axes.imshow(accuracy, extent=(-0.5, layers - 0.5, bottom, -0.5), **_CELLS)
    marked = range(0, layers, math.ceil(layers / 7))
    axes.set_xticks([-0.5 - 1.75 * width, *marked], ["T", *map(str, marked)])
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(-0.5 - 2.5 * width, layers - 0.5), ylim=(rows - 0.5, -0.5))
    axes.set_xlabel("Token counts (T), and layer")
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return image


def draw_alignment(catalogue: Catalogue, alignment: pd.DataFrame) -> Figure:
    if alignment.empty:
        return notice("No language has sentences that translate English ones.")
    accuracy = alignment.pivot(index="language", columns="layer", values="accuracy")
    accuracy = accuracy.iloc[np.lexsort((-accuracy.mean(axis=1), -accuracy.max(axis=1)))]
    tokens = alignment.groupby("language").tokens_accuracy.first()
    columns = min(math.ceil(len(accuracy) / _ROWS), _MOST_COLUMNS, max(1, int(width_for(PAGE_WIDTH) / 2.2)))
    rows = math.ceil(len(accuracy) / columns)
    heights = [_CURVES, max(_ROW * rows, 0.2 * min(rows, 6)) + 0.95]
    figure = new_figure(PAGE_WIDTH, sum(heights) + 0.3)
    above, below = figure.subfigures(2, 1, height_ratios=heights, squeeze=False).flat
    _curves(above.add_subplot(), alignment, accuracy)
    panels = list(below.subplots(1, columns, squeeze=False).flat)
    for place, axes in enumerate(panels):
        part = accuracy.iloc[place * rows : (place + 1) * rows]
        image = _cells(axes, part, tokens, list(map(catalogue.name, part.index)), rows)
    bar = {"location": "bottom", "shrink": 0.4, "aspect": 30, "fraction": 0.5, "pad": 0.02}
    below.colorbar(image, ax=panels, label=_MEASURE, **bar)
    key = {name: Line2D([], [], **look) for name, look in _MEANS.values()}
    legend_above(figure, {"a language": Line2D([], [], color=_LANGUAGE, lw=0.5)} | key, 5)
    return figure


run = figure_step(draw_alignment)
