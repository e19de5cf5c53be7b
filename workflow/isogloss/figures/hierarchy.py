"""A family's simplex (the paper's Figure 4), and its 2D projections (Figures 19 to 29)."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import GREY, INK, grid, legend_above, new_figure, notice
from isogloss.seeds import HELD_OUT, TRAINING

SIMPLEX_TITLES = {
    "segment": "Two languages",
    "triangle": "Three languages",
    "tetrahedron": "Four languages",
    "simplex": "All languages, on three principal axes",
    "permuted": "Control: labels permuted",
}
_HALO = [withStroke(linewidth=2.2, foreground="white")]


def _axis_names(view: Any) -> list[str]:
    return ["x", "y", "z"] if view.z_axis else ["x", "y"]


def _scatter(axes: Any, catalogue: Catalogue, points: pd.DataFrame, names: list[str]) -> None:
    flat: dict[str, Any] = {"linewidths": 0, "rasterized": True} | (
        {"depthshade": False} if "z" in names else {}
    )
    axes.scatter(*points.loc[points.kind == "random", names].to_numpy().T, s=2, color=GREY, alpha=0.5, **flat)
    for fold, size, alpha in ((TRAINING, 2, 0.25), (HELD_OUT, 6, 0.75)):
        for language, tokens in points[points.kind == fold].groupby("language"):
            style = {"color": catalogue.shade(language), "marker": catalogue.marker(language)}
            axes.scatter(*tokens[names].to_numpy().T, s=size, alpha=alpha, **style, **flat)
    for vertex in points[points.kind == "vertex"].itertuples():
        style = {"color": catalogue.shade(vertex.language), "marker": catalogue.marker(vertex.language)}
        axes.plot(
            *([getattr(vertex, name)] for name in names), ms=5.5, mec="white", mew=0.8, zorder=6, **style
        )
    for name in names:
        getattr(axes, f"{name}axis").set_major_locator(MaxNLocator(5))


def _key(
    figure: Figure, catalogue: Catalogue, points: pd.DataFrame, family: str, hierarchy: pd.DataFrame
) -> None:
    def dot(colour: str, marker: str = "o", size: float = 4, alpha: float = 1) -> Line2D:
        return Line2D([], [], color=colour, marker=marker, ms=size, mew=0, lw=0, alpha=alpha)

    hue = catalogue.family_colours[family]
    drawn = [code for code in catalogue.languages.index if code in set(points.language)]
    key: dict[str, Artist] = {
        catalogue.name(code): dot(catalogue.shade(code), catalogue.marker(code), 5) for code in drawn
    }
    key |= {"held-out token": dot(hue, size=3), "training token": dot(hue, size=2, alpha=0.4)}
    key |= {"random token": dot(GREY, size=2), f"{family} vector": Line2D([], [], color="black", lw=1.2)}
    legend_above(figure, key, 4 if figure.get_figwidth() < 6 else 6)
    scores = hierarchy[(hierarchy.family == family) & (hierarchy.estimator == "lda")].set_index("tokens")
    if pd.notna(scores.heldout_accuracy["real"]):
        real, permuted, random = scores.heldout_accuracy[["real", "permuted", "random"]]
        found = (
            f"{real:.0%} of {scores.n_heldout['real']} held-out {family} tokens are nearest their own vertex"
        )
        figure.supxlabel(f"{found}\n(permuted labels: {permuted:.0%}; random tokens: {random:.0%})", size=7)


def _family_arrow(axes: Any, points: pd.DataFrame) -> None:
    tip = points.loc[points.kind == "family", ["x", "y"]].to_numpy()[0]
    style = {"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0, "lw": 1.2}
    axes.annotate("", tip, (0, 0), arrowprops=style, zorder=7)


def draw_projections(
    catalogue: Catalogue, family: str, hierarchy: pd.DataFrame, views: pd.DataFrame, view_points: pd.DataFrame
) -> Figure:
    views = views[(views.family == family) & ~views["view"].isin(SIMPLEX_TITLES)]
    if views.empty:
        return notice(
            f"{family} has nothing to be drawn against:\nfewer than two languages have enough tokens."
        )
    points = view_points[(view_points.family == family) & view_points.panel.isin(views.panel)]
    figure, panels = grid(len(views), (2.35, 2.1))
    for axes, view in zip(panels, views.itertuples(), strict=True):
        shown = points[points.panel == view.panel]
        _scatter(axes, catalogue, shown, ["x", "y"])
        _family_arrow(axes, shown)
        axes.set(xlabel=view.x_axis, ylabel=f"{view.y_axis}\n(orthogonal part)")
        axes.set_aspect("equal", adjustable="datalim")
    _key(figure, catalogue, points, family, hierarchy)
    return figure


def _on_screen(corners: np.ndarray, angles: tuple[float, float]) -> np.ndarray:
    elevation, azimuth = np.radians(angles)
    right = [-np.sin(azimuth), np.cos(azimuth), 0]
    up = [-np.sin(elevation) * np.cos(azimuth), -np.sin(elevation) * np.sin(azimuth), np.cos(elevation)]
    return np.asarray(corners @ np.array([right, up]).T)


def _name_vertices(axes: Any, names: list[str], corners: np.ndarray) -> None:
    """Above each vertex, or below it where the nearest other is close by and higher."""
    seen = _on_screen(corners, (axes.elev, axes.azim)) if corners.shape[1] == 3 else corners
    for name, corner, place in zip(names, corners, seen, strict=True):
        gaps = np.linalg.norm(seen - place, axis=1)
        nearest = gaps.argsort()[1]
        below = gaps[nearest] < 0.4 * gaps.max() and seen[nearest, 1] > place[1]
        label, anchor = (f"\n{name}", "top") if below else (f"{name}\n", "baseline")
        look = {"weight": "bold", "path_effects": _HALO, "linespacing": 0.6 if below else 1.2}
        axes.text(*corner, label, ha="center", va=anchor, zorder=8, **look)


def _viewpoint(corners: np.ndarray) -> tuple[int, int]:
    """The elevation and azimuth from which the two closest vertices look farthest apart."""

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
    figure, hue = new_figure(max(2.9 * len(views), 4.8), 3.7), catalogue.family_colours[family]
    for place, view in enumerate(views.itertuples(), start=1):
        names, shown = _axis_names(view), points[points.panel == view.panel]
        depth = {"projection": "3d", "proj_type": "ortho", "computed_zorder": False} if view.z_axis else {}
        axes: Any = figure.add_subplot(1, len(views), place, **depth)
        vertices = shown[shown.kind == "vertex"]
        corners = vertices[names].to_numpy()
        _scatter(axes, catalogue, shown, names)
        for edge in combinations(corners, 2):
            axes.plot(*np.transpose(edge), color=INK, linewidth=0.7, zorder=5)
        if view.z_axis:
            _solid(axes, corners, shown, hue)
        else:
            _family_arrow(axes, shown)
            axes.set_aspect("equal", adjustable="datalim")
        if view.view != "permuted":  # its vertices may lie too close for names
            _name_vertices(axes, list(map(catalogue.name, vertices.language)), corners)
        axes.set(
            title=SIMPLEX_TITLES[view.view],
            **{f"{name}label": getattr(view, f"{name}_axis") for name in names},
        )
    _key(figure, catalogue, points, family, hierarchy)
    return figure
