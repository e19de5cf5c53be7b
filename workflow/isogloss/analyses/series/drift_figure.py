"""Each language's drift by step, beside its control."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from isogloss.analyses.series import statuses
from isogloss.analyses.series.step_axis import line_style, show_steps
from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.style import CONTROL_MARK, INK, PALE, grey_out, grid, legend_above, notice

_CONTROL: dict[str, Any] = {"color": CONTROL_MARK["color"], "lw": 0.8, "ls": (0, (3, 1.5))}
_MOVED: dict[str, Any] = {"marker": "o", "ms": 3.5, "color": INK, "lw": 0}
_LACKING = {
    statuses.TOO_FEW: "too few tokens\nof its own",
    statuses.OTHER_TOKENS: "the steps' vocabularies\ndiffer",
    statuses.DELETED: "its checkpoints\nwere deleted",
}


def _why_empty(rows: pd.DataFrame) -> str:
    if (rows.status == statuses.SAME_UNEMBEDDING).any():
        return "the unembedding\nis unchanged"
    return next((why for status, why in _LACKING.items() if status in set(rows.status)), "one step so far")


def draw_drift(drift: pd.DataFrame, catalogue: Catalogue, name: str) -> Figure:
    drift = drift[drift.series == name]
    if not (drift.status == OK).any():
        return notice(f"No drift: {' '.join(_why_empty(drift).split())}.")
    figure, panels = grid(len(catalogue.languages), (1.7, 1.25))
    top, style = max(drift.drift.max(), drift.control.max(), statuses.LEAST_DRIFT), line_style(drift.step)
    for axes, code in zip(panels, catalogue.languages.index, strict=True):
        rows = drift[drift.language == code]
        if not (rows.status == OK).any():
            axes.set_title(catalogue.name(code))
            grey_out(axes, _why_empty(rows))
            continue
        moved, since = rows[rows.moved == 1], int(rows.since.min())
        axes.plot(rows.step, rows.control, zorder=3, **_CONTROL)
        axes.plot(rows.step, rows.drift, color=catalogue.hue(code), **style)
        axes.plot(moved.step, moved.drift, **_MOVED | {"ms": 1.4 * style["ms"]})
        if since > drift.step.min():
            axes.axvspan(drift.step.min(), since, color=PALE, lw=0)
        axes.set_title(catalogue.name(code), weight="bold" if len(moved) else "normal")
        axes.set_ylim(-0.04 * top, 1.08 * top)
        axes.locator_params(axis="y", nbins=4)
        show_steps(axes, drift.step)
    figure.supxlabel(f"Training step of {name}")
    figure.supylabel("Drift")
    legend_above(
        figure,
        {
            "the language's tokens": Line2D([], [], color=INK, lw=1),
            "other tokens, as frequent": Line2D([], [], **_CONTROL),
            "has moved": Line2D([], [], **_MOVED),
        },
    )
    return figure


run = figure_step(draw_drift)
