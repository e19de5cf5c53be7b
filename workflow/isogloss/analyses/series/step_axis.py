"""The axis of training steps that a series' figures share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, SymmetricalLogLocator

_MOST_MARKED = 25


def line_style(steps: Iterable[int]) -> dict[str, Any]:
    """Return the style of a line, whose dots are small if there are many steps."""
    return {"lw": 1, "marker": "o", "ms": 2.5 if len(set(steps)) <= _MOST_MARKED else 1}


def show_steps(axes: Axes, steps: Iterable[int]) -> None:
    """Set up the axis, on a log scale if most steps would crowd at the start, as in pre-training."""
    ordered = np.unique(list(steps))
    if len(ordered) > 2 and np.median(ordered - ordered[0]) < np.ptp(ordered) / 20:
        least = 10 ** np.floor(np.log10(ordered[ordered > 0][0]))
        axes.set_xscale("symlog", linthresh=least)
        axes.xaxis.set_major_locator(locator := SymmetricalLogLocator(base=10, linthresh=least))
        locator.set_params(numticks=4)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    if len(ordered) > 1:  # the same in every panel, even where a line is shorter
        axes.update_datalim([(ordered[0], 0), (ordered[-1], 0)], updatey=False)
        axes.autoscale_view()
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
