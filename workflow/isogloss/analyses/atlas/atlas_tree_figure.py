"""The model's tree beside Glottolog's. Each is a circle, so that neither seems to have a root."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isogloss.analyses.atlas.look import OTHER, branches, colours, family_key, markers, script_key, tree_order
from isogloss.analyses.atlas.names import ALL, CROSSFIT, GLOTTOLOG, SHUFFLED, TOKEN_COUNTS
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import is_narrow
from isogloss.figures.style import INK, legend_above, new_figure, notice
from isogloss.geometry.quartets import LEAST_LANGUAGES, without_first
from isogloss.geometry.tree import Leaves
from isogloss.geometry.tree_layout import branch_ends, leaf_order

_THIN, _THICK, _UNRELATED = 0.6, 2.0, "#d9d9d9"
_NAMES, _MARK = 1.2, 0.06  # inches round the circle, for a name and for its script's mark


def _radius(count: int) -> float:
    """Return the radius, in inches, at which `count` names fit round a circle."""
    return max(0.6, count * 7.2 / 72 / (2 * np.pi))


def _draw_tree(
    axes: Axes,
    catalogue: Catalogue,
    codes: Sequence[str],
    sides: Mapping[Leaves, bool],
    ranks: Sequence[int],
    is_forest: bool,
) -> None:
    """Draw one tree in a circle. In a forest, the lines that join unrelated families are pale."""
    count, hues = len(codes), colours(catalogue, codes)
    angles = np.pi / 2 - 2 * np.pi * (np.argsort(leaf_order(sides, ranks)) + 0.5) / count
    leaves = np.column_stack([np.cos(angles), np.sin(angles)])
    shared = without_first([side for side in sides if sides[side]], count)
    ends, inks = branch_ends(sides, leaves), []
    for side in ends:
        parts = sorted((side, frozenset(range(count)) - side), key=len)
        within = {hues[leaf] for leaf in parts[0]}
        is_kin = not is_forest or any(part < group for part in parts for group in sides)
        inks.append(_UNRELATED if not is_kin else within.pop() if len(within) == 1 else OTHER)
    widths = [_THICK if side in shared else _THIN for side in ends]
    axes.add_collection(LineCollection(list(ends.values()), colors=inks, linewidths=widths, capstyle="round"))
    for leaf, hue, marker in zip(leaves, hues, markers(catalogue, codes), strict=True):
        axes.plot(*leaf, color=hue, marker=marker, ms=4, mew=0)
    rim = 1 + _MARK / _radius(count)
    for code, (x, y), angle, hue in zip(codes, rim * leaves, np.degrees(angles), hues, strict=True):
        turn, align = (angle, "left") if x >= 0 else (angle + 180, "right")
        style: dict[str, Any] = {"rotation": turn, "rotation_mode": "anchor", "ha": align, "va": "center"}
        axes.text(x, y, catalogue.name(code), size=6, color=hue, in_layout=False, **style)


def _fit(atlas_tree_fit: pd.DataFrame) -> str:
    found = atlas_tree_fit[atlas_tree_fit.subset == ALL].set_index("estimator").quartet_distance
    if found.isna().any():
        return "Glottolog resolves no four of these languages"
    return (
        f"Quartet distance {found[CROSSFIT]:.2f}; token counts alone {found[TOKEN_COUNTS]:.2f}; "
        f"shuffled rows {found[SHUFFLED]:.2f}"
    )


def draw_atlas_tree(
    catalogue: Catalogue, atlas_map: pd.DataFrame, atlas_tree: pd.DataFrame, atlas_tree_fit: pd.DataFrame
) -> Figure:
    codes = list(atlas_map.language)
    if len(codes) < LEAST_LANGUAGES:
        return notice("A tree needs four languages.")
    order = tree_order(catalogue, atlas_tree, codes)
    radius = _radius(len(codes))
    names = max(_NAMES * (0.8 if is_narrow() else 1), 0.05 * max(len(catalogue.name(code)) for code in codes))
    side, reach = 2 * (radius + names), 1 + names / radius
    known = [code for code in order if code in set(atlas_map.language[atlas_map.in_glottolog == 1])]
    panels = [(CROSSFIT, order, "The model: neighbour joining, without a root")]
    panels += [(GLOTTOLOG, known, "Glottolog: the linguists' tree")] * (len(known) >= LEAST_LANGUAGES)
    shape = (len(panels), 1) if is_narrow(2 * side) else (1, len(panels))
    figure = new_figure(len(panels) * side, shape[0] * side + 1, least=shape[1] * side)
    for axes, (tree, own, title) in zip(figure.subplots(*shape, squeeze=False).flat, panels, strict=True):
        axes.set(title=title, xlim=(-reach, reach), ylim=(-reach, reach), aspect=1)
        axes.set_axis_off()
        _draw_tree(axes, catalogue, own, branches(atlas_tree, tree, own), range(len(own)), tree == GLOTTOLOG)
    lines = {
        "a branch of both trees": Line2D([], [], color=INK, lw=_THICK),
        "no known kinship": Line2D([], [], color=_UNRELATED, lw=1),
    }
    legend_above(figure, {**family_key(catalogue), **script_key(catalogue), **lines}, columns=round(side))
    figure.supxlabel(_fit(atlas_tree_fit))
    return figure


run = figure_step(draw_atlas_tree, whole=True)
