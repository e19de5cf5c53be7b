"""Places names where there is little room: beside many points, or as the ticks of a narrow axis."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from isogloss.figures.page import is_narrow
from isogloss.figures.style import GREY, INK
from isogloss.geometry.arrays import Floats, unit

_LETTER = 0.64  # of the type size: a little wider than the mean, since fonts are chosen later
_DOT = 3.5  # points from a marker's centre to the nearest label


def spread_out(points: Floats, least: float) -> Floats:
    """Return the points, with those that would hide each other moved about `least` apart."""
    turns = np.arange(len(points))
    nudges = least / 100 * np.column_stack([np.cos(turns), np.sin(turns)])  # for those that coincide
    moved: Floats = points + nudges
    for _ in range(50):
        between = moved[:, None] - moved
        lacking = (least - np.linalg.norm(between, axis=-1, keepdims=True)).clip(min=0)
        moved = moved + (unit(between) * lacking).sum(axis=1) / 4
    return moved


def _overlaps(centres: Floats, half: Floats, taken: Floats, halves: Floats) -> Floats:
    depths = (half + halves - np.abs(centres[:, None] - taken)).clip(min=0)
    areas: Floats = depths.prod(axis=-1).sum(axis=-1)
    return areas


def label_points(axes: Axes, points: Floats, names: Sequence[str], size: float) -> None:
    """Write each name in the nearest free place, the most crowded first. The axes' unit must be the point."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    gaps = np.repeat(_DOT + size * np.arange(0, 14, 0.5), len(ways))[:, None]
    ways = np.tile(ways, (len(gaps) // len(ways), 1))
    taken, halves = points, np.full(points.shape, _DOT - 0.5)
    crowding = np.exp(-np.linalg.norm(points[:, None] - points, axis=-1) / 30).sum(axis=1)
    for place in np.argsort(-crowding, kind="stable"):
        half = np.array([_LETTER * len(names[place]) + 0.5, 1.15]) * size / 2
        near = points[place] + gaps * ways
        centres = near + half * ways / np.abs(ways).max(axis=1, keepdims=True)
        best = (100 * _overlaps(centres, half, taken, halves) + gaps[:, 0]).argmin()
        # A name is narrower than its box, and keeps to the point's end of it.
        side = round(ways[best, 0] * 1.4)
        x, y = centres[best] - [side * half[0], 0]
        axes.text(x, y, names[place], ha=("center", "left", "right")[side], va="center", size=size, color=INK)
        if gaps[best, 0] > _DOT:
            axes.plot(*np.column_stack([points[place], near[best]]), color=GREY, lw=0.4, zorder=1)
        taken, halves = np.vstack([taken, centres[best]]), np.vstack([halves, half])


def model_ticks(models: Sequence[str]) -> tuple[list[str], str]:
    """Return the models' tick labels and a key to them. A narrow figure has numbers in place of names."""
    if not is_narrow():
        return list(models), ""
    ticks = [f"({place})" for place in range(1, len(models) + 1)]
    return ticks, ", ".join(f"{tick}\u00a0{name}" for tick, name in zip(ticks, models, strict=True))
