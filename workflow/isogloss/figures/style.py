"""What all figures share: type, colours, and how they are saved."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from isogloss.figures.lettering import FONT

PAGE_WIDTH = 7.0  # inches: two columns of a paper
INK = "#333333"
GREY = "#b3b3b3"
PALE = "#eeeeee"
CONTROL_MARK: dict[str, Any] = {"marker": "x", "ms": 4, "mew": 1, "color": "#8a8a8a", "lw": 0}

_DPI = 200
_MOST_PIXELS = 6000


def apply_style() -> None:
    mpl.rcdefaults()  # a user's matplotlibrc is no part of a figure's provenance
    sns.set_theme(context="paper", style="ticks")
    mpl.rcParams.update(
        {
            "font.family": [FONT],
            "font.size": 7,
            "axes.titlesize": 7,
            "axes.labelsize": 7.5,
            "xtick.labelsize": 6.5,
            "ytick.labelsize": 6.5,
            "legend.fontsize": 7,
            "legend.title_fontsize": 7,
            "legend.frameon": False,
            "figure.labelsize": 8,
            "figure.titlesize": 8.5,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.6,
            "xtick.major.size": 2.5,
            "ytick.major.size": 2.5,
            "xtick.major.width": 0.6,
            "ytick.major.width": 0.6,
            "xtick.major.pad": 2,
            "ytick.major.pad": 2,
            "text.parse_math": False,  # `$` in a name is a dollar
            "pdf.fonttype": 42,
        }
    )


def new_figure(width: float, height: float) -> Figure:
    figure = Figure((width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def grid(count: int, panel: tuple[float, float], columns: int | None = None) -> tuple[Figure, list[Axes]]:
    """`count` panels of about `panel` inches: a page wide while they fit one, then growing both ways."""
    if columns is None:
        columns = max(round(PAGE_WIDTH / panel[0]), math.ceil(math.sqrt(count * 0.8 * panel[1] / panel[0])))
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = new_figure(max(columns * panel[0], 4.5), rows * panel[1] + 0.8)
    cells = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(cells[divmod(index, columns)]) for index in range(count)]


def stated(name: str, probability: float) -> str:
    return (
        f"{name} < 0.001"
        if probability < 0.001
        else f"{name} = {probability:.{3 if probability < 0.1 else 2}f}"
    )


def grey_out(axes: Axes, message: str) -> None:
    axes.set(facecolor=PALE, xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    axes.text(0.5, 0.5, message, transform=axes.transAxes, ha="center", va="center", color="#666666")


def notice(message: str) -> Figure:
    """Stands in for a figure that has nothing to show."""
    figure = new_figure(4.5, 1.2)
    grey_out(figure.add_subplot(), message)
    return figure


def legend_above(figure: Figure, entries: Mapping[str, Artist], columns: int = 4) -> None:
    # matplotlib hides a label that starts with an underscore, unless it is set afterwards.
    legend = figure.legend(
        list(entries.values()), ["."] * len(entries), loc="outside upper center", ncols=columns
    )
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)


def save(figure: Figure, pdf: Path, png: Path, metadata: Mapping[str, Any]) -> None:
    """The same bytes for the same tables: the files carry no date."""
    dpi = min(_DPI, _MOST_PIXELS / max(figure.get_size_inches()))
    figure.set_dpi(dpi)  # text is not equally wide at every resolution
    figure.draw_without_rendering()
    figure.set_layout_engine(None)  # solved once; with any engine, even "none", each file is drawn twice
    box = figure.get_tightbbox().padded(0.05)
    figure.savefig(pdf, dpi=dpi, bbox_inches=box, metadata={**metadata, "CreationDate": None})
    figure.savefig(png, dpi=dpi, bbox_inches=box, metadata=dict(metadata))
