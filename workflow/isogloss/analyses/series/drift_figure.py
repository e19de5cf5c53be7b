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
from isogloss.figures.style import CONTROL_MARK, INK, PALE, grid, legend_above, note_left_out, notice

_CONTROL: dict[str, Any] = {"color": CONTROL_MARK["color"], "lw": 0.8, "ls": (0, (3, 1.5))}
_MOVED: dict[str, Any] = {"marker": "o", "ms": 3.5, "color": INK, "lw": 0}
_LACKING = {
    statuses.TOO_FEW: "there are too few tokens",
    statuses.OTHER_TOKENS: "the steps' vocabularies differ",
    statuses.DELETED: "the checkpoints were deleted",
}


def _why_empty(rows: pd.DataFrame) -> str:
    if (rows.status == statuses.SAME_UNEMBEDDING).any():
        return "the unembedding is unchanged"
    return next(
        (why for status, why in _LACKING.items() if status in set(rows.status)),
        "there is only one step so far",
    )


def draw_drift(drift: pd.DataFrame, catalogue: Catalogue, name: str) -> Figure:
    drift = drift[drift.series == name]
    if not (drift.status == OK).any():
        return notice(f"No drift: {_why_empty(drift)}.")
    shown = [code for code in catalogue.languages.index if code in set(drift.language[drift.status == OK])]
    figure, panels = grid(len(shown), (1.7, 1.25))
    top, style = max(drift.drift.max(), drift.control.max(), statuses.LEAST_DRIFT), line_style(drift.step)
    for axes, code in zip(panels, shown, strict=True):
        rows = drift[drift.language == code]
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
    reasons = {
        code: _why_empty(drift[drift.language == code]) for code in catalogue.languages.index.drop(shown)
    }
    for why in dict.fromkeys(reasons.values()):
        note_left_out(
            figure, f"since {why}", [catalogue.name(code) for code in reasons if reasons[code] == why]
        )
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
