"""A family's simplex: the paper's Figure 4."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from isogloss.analyses.hierarchy.panels import SIMPLEX_TITLES, add_key, family_arrow, scatter_tokens
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import is_narrow, width_for
from isogloss.figures.style import INK, new_figure, notice

_HALO = [withStroke(linewidth=2.2, foreground="white")]


def _on_screen(corners: np.ndarray, angles: tuple[float, float]) -> np.ndarray:
    elevation, azimuth = np.radians(angles)
    right = [-np.sin(azimuth), np.cos(azimuth), 0]
    up = [-np.sin(elevation) * np.cos(azimuth), -np.sin(elevation) * np.sin(azimuth), np.cos(elevation)]
    return np.asarray(corners @ np.array([right, up]).T)


def _name_vertices(axes: Any, names: list[str], corners: np.ndarray) -> None:
    """Write each name above its vertex, or below it where the nearest other is close by and higher."""
    seen = _on_screen(corners, (axes.elev, axes.azim)) if corners.shape[1] == 3 else corners
    for name, corner, place in zip(names, corners, seen, strict=True):
        gaps = np.linalg.norm(seen - place, axis=1)
        nearest = gaps.argsort()[1]
        below = gaps[nearest] < 0.4 * gaps.max() and seen[nearest, 1] > place[1]
        label, anchor = (f"\n{name}", "top") if below else (f"{name}\n", "baseline")
        look = {"weight": "bold", "path_effects": _HALO, "linespacing": 0.6 if below else 1.2}
        axes.text(*corner, label, ha="center", va=anchor, zorder=8, **look)


def _viewpoint(corners: np.ndarray) -> tuple[int, int]:
    """Return the elevation and azimuth from which the two closest vertices look farthest apart."""

    def least_gap(angles: tuple[int, int]) -> float:
        return min(float(np.linalg.norm(a - b)) for a, b in combinations(_on_screen(corners, angles), 2))

    # From these the upright axis stands at the right, clear of the next panel's.
    azimuths = [quadrant + turn for quadrant in (-90, 90) for turn in range(20, 71, 5)]
    return max(
        ((elevation, azimuth) for elevation in (15, 25, 35, 45) for azimuth in azimuths), key=least_gap
    )


def _solid(axes: Any, corners: np.ndarray, points: pd.DataFrame, hue: str) -> None:
    if len(corners) <= 4:
        axes.add_collection3d(Poly3DCollection(list(combinations(corners, 3)), facecolor=hue, alpha=0.08))
    tip = points.loc[points.kind == "family", ["x", "y", "z"]].to_numpy()[0]
    axes.quiver(0, 0, 0, *tip, color="black", linewidth=1.2, arrow_length_ratio=0.15, zorder=7)
    # Limits that leave out the stray hundredth of the tokens, and keep angles true.
    cloud = points[["x", "y", "z"]].to_numpy()
    low = np.minimum(np.quantile(cloud, 0.01, axis=0), corners.min(axis=0)) - 0.5
    high = np.maximum(np.quantile(cloud, 0.99, axis=0), corners.max(axis=0)) + 0.5
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), zlim=(low[2], high[2]))
    axes.set_box_aspect(high - low, zoom=0.86)
    # Under a triangle, the random tokens round the origin should hide no vertex either.
    axes.view_init(*_viewpoint(np.vstack([corners, np.zeros(3)]) if len(corners) == 3 else corners))
    axes.tick_params(pad=-2)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.labelpad = -2
        axis.set_pane_color("white")
    axes.grid(False)
    axes.set_facecolor("none")


def draw_simplex(
    catalogue: Catalogue, family: str, hierarchy: pd.DataFrame, views: pd.DataFrame, view_points: pd.DataFrame
) -> Figure:
    views = views[(views.family == family) & views["view"].isin(SIMPLEX_TITLES)]
    if views.empty:
        return notice(f"{family} forms no simplex:\nfewer than two of its languages have enough tokens.")
    points = view_points[(view_points.family == family) & view_points.panel.isin(views.panel)]
    natural, hue = max(2.9 * len(views), 4.8), catalogue.family_colours[family]
    columns = max(1, int(width_for(natural) / 2.5)) if is_narrow(natural) else len(views)
    lines = -(-len(views) // columns)
    figure = new_figure(natural, 3.7 if lines == 1 else 2.6 * lines + 0.9)
    for place, view in enumerate(views.itertuples(), start=1):
        names = ["x", "y", "z"] if view.z_axis else ["x", "y"]
        shown = points[points.panel == view.panel]
        depth = {"projection": "3d", "proj_type": "ortho", "computed_zorder": False} if view.z_axis else {}
        axes: Any = figure.add_subplot(lines, columns, place, **depth)
        vertices = shown[shown.kind == "vertex"]
        corners = vertices[names].to_numpy()
        scatter_tokens(axes, catalogue, family, shown, names)
        for edge in combinations(corners, 2):
            axes.plot(*np.transpose(edge), color=INK, linewidth=0.7, zorder=5)
        if view.z_axis:
            _solid(axes, corners, shown, hue)
        else:
            family_arrow(axes, shown)
            axes.set_aspect("equal", adjustable="datalim")
        if view.view != "permuted":  # its vertices may lie too close for names
            _name_vertices(axes, list(map(catalogue.name, vertices.language)), corners)
        axes.set(
            title=SIMPLEX_TITLES[view.view],
            **{f"{name}label": getattr(view, f"{name}_axis") for name in names},
        )
    add_key(figure, catalogue, points, family, hierarchy)
    return figure


run = figure_step(draw_simplex, whole=True)
