"""Stops matplotlib from working out an axis's ticks and label again each time it measures or draws a figure.

It does that a dozen times for one figure, which for a grid of panels is much of the figure's time.
"""

from collections.abc import Iterator

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator

_SLACK = 1e-10  # of an axis's length: matplotlib still draws a tick that far beyond its end


def pin_ticks(axis: Axis) -> None:
    """Keep the ticks and their labels as they are now. The axis's limits must be final."""
    if not isinstance(axis.get_major_locator(), MaxNLocator):
        return
    formatter, places = axis.get_major_formatter(), axis.get_majorticklocs()
    low, high = sorted(axis.get_view_interval())
    labels, slack = formatter.format_ticks(list(places)), _SLACK * (high - low)
    shown = [index for index, place in enumerate(places) if low - slack <= place <= high + slack]
    pinned = FixedFormatter([labels[index] for index in shown])
    pinned.set_offset_string(formatter.get_offset())
    axis.set_major_locator(FixedLocator(list(places[shown])))
    axis.set_major_formatter(pinned)


def _flat_axes(figure: Figure) -> Iterator[Axis]:
    """Yield the x and y axis of each panel. A 3D panel places its labels in a way of its own."""
    for axes in figure.axes:
        yield from (axes.xaxis, axes.yaxis) if axes.name == "rectilinear" else ()


def ignore_empty_labels(figure: Figure) -> None:
    """Fix the place of each empty axis label, or matplotlib would measure every tick to place it."""
    for axis in _flat_axes(figure):
        if not axis.get_label_text():
            axis.set_label_coords(0.5, 0.5)


def pin_layout(figure: Figure) -> None:
    """Keep all ticks and labels where they are. The figure must just have been laid out and measured."""
    for axis in _flat_axes(figure):
        if not (axis.get_visible() and axis.axes.axison):
            continue
        pin_ticks(axis)
        place = axis.label.get_transform().transform(axis.label.get_position())
        axis.set_label_coords(*axis.axes.transAxes.inverted().transform(place))
        if not axis.get_major_formatter().get_offset():  # a factor such as 1e-3 is placed by the tick labels
            for label in axis.get_majorticklabels():
                label.set_in_layout(False)
