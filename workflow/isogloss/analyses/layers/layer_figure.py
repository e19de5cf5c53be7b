"""In which layers language appears."""

from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.scatter import reference_name
from isogloss.figures.style import GREY, INK, in_a_row, legend_above, notice

_STYLES = ("-", "--", ":", "-.")
_MARKERS = "os^Dv"
_CONTROL = "#5e3c99"


def draw_layers(catalogue: Catalogue, layers: pd.DataFrame, layer_similarity: pd.DataFrame) -> Figure:
    if layers.empty:
        return notice("Too few contexts: two languages need some in each fold.")
    tested = layer_similarity.dropna(subset="r")
    figure, panels = in_a_row(1 if tested.empty else 2, 2.7, 2.1)
    separation, similarity = panels[0], panels[-1]
    colours = catalogue.group_colours(catalogue.contrasts)
    groups = {contrast: catalogue.group(contrast) for contrast in catalogue.contrasts}
    lines = {"units": "contrast", "estimator": None, "linewidth": 0.6, "alpha": 0.8, "legend": False}
    hues = {"hue": "group", "hue_order": list(reversed(colours)), "palette": colours}
    sns.lineplot(
        layers.assign(group=layers.contrast.map(groups)), x="layer", y="auc", ax=separation, **lines, **hues
    )
    separation.axhline(0.5, color=GREY, lw=1.2, zorder=0)
    separation.axhline(layers.tokens_auc.median(), color=_CONTROL, lw=1.2, ls="--")
    separation.set(
        ylabel="Held-out AUC of the difference of means", title="Each language pair; grey is chance"
    )
    for place, (reference, rows) in enumerate(tested.groupby("reference", sort=False)):
        look: dict[str, Any] = {
            "color": INK,
            "marker": _MARKERS[place % len(_MARKERS)],
            "ms": 3.5,
            "mew": 0.7,
        }
        line: dict[str, Any] = {
            "lw": 0.8,
            "ls": _STYLES[place % len(_STYLES)],
            "label": reference_name(reference),
        }
        similarity.plot(rows.layer, rows.r, **line, **look)
        ends = rows.iloc[[0, -1]]
        control: dict[str, Any] = look | {"color": _CONTROL}
        similarity.plot(ends.layer, ends.tokens_r, lw=1.2, ls="--", **control)
    if len(tested):
        similarity.axhline(0, color=GREY, lw=1.2, zorder=0)
        similarity.legend()
        similarity.set(ylabel="r of overlap with similarity", title="Does overlap follow similarity?")
    for axes in panels:
        axes.set_xlabel("Layer (0 is the embedding)")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    key = {name: Line2D([], [], color=hue) for name, hue in colours.items()}
    legend_above(figure, key | {"baseline: token counts": Line2D([], [], color=_CONTROL, ls="--")}, 5)
    return figure


run = figure_step(draw_layers)
