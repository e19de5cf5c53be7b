"""The width that `figures:` asks for. A figure is laid out anew for it, and its type keeps its size."""

import math
from collections.abc import Iterator
from contextvars import ContextVar
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

WIDTH: ContextVar[float | None] = ContextVar("width", default=None)  # inches; None lets each figure choose
PAGE_WIDTH = 7.0  # two columns of a paper
_SQUEEZE = 0.75  # how far panels side by side may shrink before they are stacked
_TALLEST = 9.5
_SLACK = 1.02


def width_for(natural: float) -> float:
    return WIDTH.get() or natural


def is_narrow(natural: float = PAGE_WIDTH) -> bool:
    """Return whether the asked width is too small for a layout that needs `natural` inches."""
    return width_for(natural) < _SQUEEZE * natural


def _wrap(text: Text, room: float) -> float:
    """Break lines that are longer than `room` pixels. Return the pixels of height that this adds."""
    is_upright, lines = text.get_rotation() == 90, text.get_text().split("\n")
    before = text.get_window_extent()
    longest = max(map(len, lines))
    for letters in range(longest - 1, longest // 5, -1):
        box = text.get_window_extent()
        if (box.height if is_upright else box.width) <= room:
            break
        text.set_text("\n".join(fill(line, letters, break_long_words=False) for line in lines))
    return 0 if is_upright else text.get_window_extent().height - before.height


def _beside(axes: Axes, others: list[Axes]) -> Iterator[float]:
    """Yield the centres of the other panels in this panel's row."""
    own = axes.get_window_extent()
    for box in (each.get_window_extent() for each in others if each is not axes):
        if box.y0 < own.y1 and own.y0 < box.y1:
            yield box.x0 + box.width / 2


def wrap_labels(figure: Figure) -> None:
    """Wrap titles and labels that would stick out, and make the figure taller by the added lines."""
    figure.draw_without_rendering()
    width, height = figure.bbox.size
    added = sum(_wrap(text, 0.97 * (height if text.get_rotation() else width)) for text in figure.texts)
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    for axes in figure.axes:
        box, row = axes.get_window_extent(), list(_beside(axes, panels))
        middle = box.x0 + box.width / 2
        room = 0.96 * min(2 * middle, 2 * (width - middle), *(abs(middle - other) for other in row), math.inf)
        added += (_wrap(axes.title, room) + _wrap(axes.xaxis.label, room)) / (1 + len(row))
        _wrap(axes.yaxis.label, 1.15 * box.height)
    if figure.get_layout_engine():
        figure.set_figheight((height + added) / figure.dpi)


def misfits(width: float, height: float) -> Iterator[str]:
    if asked := WIDTH.get():
        remedy = "Show fewer with `figures: {languages: [...]}`, or give a greater `width`."
        if width > _SLACK * asked:
            yield f"This figure is {width:.1f} in wide to be legible, not {asked:.3g} in. {remedy}"
        elif height > _TALLEST:
            yield f"This figure is {height:.0f} in tall at this width, which is more than a page. {remedy}"
