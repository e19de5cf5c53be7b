"""The tree of languages. It has no root, so it is drawn in a circle, with nothing at the top or the left."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.analyses.hierarchy.splits import WELL_SUPPORTED, splits_of
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import width_for
from isogloss.figures.style import GREY, INK, legend_above, new_figure, notice
from isogloss.geometry.tree_layout import equal_angles

_LABEL = {"boxstyle": "round,pad=0.1", "color": "white", "lw": 0}


def draw_tree(catalogue: Catalogue, tree: pd.DataFrame) -> Figure:
    if tree.empty:
        return notice("A tree needs four languages with enough tokens of their own.")
    splits = splits_of(tree)
    codes = sorted(splits[0].group + splits[0].rest)
    support = {
        frozenset(map(codes.index, split.rest if codes[0] in split.group else split.group)): split.support
        for split in splits
    }
    side = min(width_for(np.inf), max(3.6, 1.1 * len(codes) ** 0.5))
    figure = new_figure(side, side + 0.6)
    axes = figure.add_subplot(aspect=1, xmargin=0.25, ymargin=0.15)
    axes.set_axis_off()
    for leaves, (near, far) in equal_angles(support, len(codes)).items():
        is_weak = support.get(leaves, 1) < WELL_SUPPORTED
        colour = catalogue.hue(codes[min(leaves)]) if len(leaves) == 1 else GREY if is_weak else INK
        axes.plot(
            *np.transpose([near, far]),
            color=colour,
            lw=0.8 if len(leaves) == 1 else 1.6,
            ls=":" if is_weak else "-",
        )
        if leaves in support:
            x, y = (near + far) / 2
            axes.text(
                x,
                y,
                f"{100 * support[leaves]:.0f}",
                ha="center",
                va="center",
                size=6,
                bbox=_LABEL,
            )
            continue
        right, up = (far - near) / np.linalg.norm(far - near)
        turn = np.degrees(np.arctan(up / right)) if len(codes) > 8 and right else 0
        is_level = turn or abs(right) > 0.3
        axes.annotate(
            catalogue.name(codes[min(leaves)]),
            far,
            (2 * right, (2 if is_level else 6) * up),
            textcoords="offset points",
            rotation=turn,
            rotation_mode="anchor",
            ha=("left" if right > 0 else "right") if is_level else "center",
            va="center",
            color=colour,
        )
    figure.supxlabel(
        "No root, and not to scale: each dark branch separates two groups.\n"
        f"Its number is the % of resampled trees with it; dotted under {100 * WELL_SUPPORTED:.0f}.",
        size=7,
    )
    legend_above(figure, {name: Patch(color=hue) for name, hue in catalogue.family_colours.items()})
    return figure


run = figure_step(draw_tree, whole=True)
