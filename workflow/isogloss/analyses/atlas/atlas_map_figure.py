"""The languages on a flat map, coloured by family and marked by script."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isogloss.analyses.atlas.look import UNPLACED, colours, family_key, markers, script_key
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.labels import label_points, spread_out
from isogloss.figures.page import width_for
from isogloss.figures.style import INK, add_legend, new_figure, notice

_MARGIN = 45  # points, for the outermost names


def draw_atlas_map(catalogue: Catalogue, atlas_map: pd.DataFrame) -> Figure:
    if atlas_map.empty:
        return notice(UNPLACED)
    codes, points = list(atlas_map.language), atlas_map[["x", "y"]].to_numpy()
    points = points - points.min(axis=0)
    natural = 50 * len(codes) ** 0.5 + 40
    reach = max(72 * width_for((natural + 2 * _MARGIN) / 72) - 2 * _MARGIN - 6, 30 * len(codes) ** 0.5)
    points = _MARGIN + points * reach / (points.max() or 1)
    points = spread_out(points, 6)
    width, height = np.maximum(points.max(axis=0) + _MARGIN, 200)
    figure = new_figure(width / 72, height / 72, least=width / 72)
    spare = (72 * figure.get_figwidth() - width) / 2
    figure.set_layout_engine(None)  # labels are placed in points, so the axes must keep their size
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-spare, width + spare), ylim=(0, height))
    axes.set_axis_off()
    looks = zip(colours(catalogue, codes), markers(catalogue, codes), strict=True)
    for code, point, (colour, marker) in zip(codes, points, looks, strict=True):
        fill = colour if catalogue.languages.known_apart[code] == 1 else "white"
        axes.plot(*point, marker=marker, ms=4.5, mew=0.8, mec=colour, mfc=fill)
    label_points(axes, points, list(map(catalogue.name, codes)), 6)

    marks = script_key(catalogue)
    marks["not distinguished"] = Line2D([], [], marker="o", ms=4.5, lw=0, mew=0.8, mec=INK, mfc="white")
    below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "handlelength": 1}
    add_legend(figure, {**family_key(catalogue), **marks}, max(3, round(width / 100)), **below)
    return figure


run = figure_step(draw_atlas_map)
