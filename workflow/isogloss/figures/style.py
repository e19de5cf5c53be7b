"""What all figures share: type, colours, and how they are saved."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from io import BytesIO
from pathlib import Path
from textwrap import fill
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from isogloss.figures.lettering import FONT, installed_font
from isogloss.figures.page import PAGE_WIDTH as PAGE_WIDTH
from isogloss.figures.page import WIDTH, is_narrow, width_for, wrap_labels
from isogloss.figures.pinning import ignore_empty_labels, pin_layout

INK = "#333333"
GREY = "#b3b3b3"
PALE = "#eeeeee"
CONTROL_MARK: dict[str, Any] = {"marker": "x", "ms": 4, "mew": 1, "color": "#8a8a8a", "lw": 0}

_SCREEN_DPI, _DPI, _COLUMN_DPI = 130, 200, 300
_MOST_PIXELS = 6000
_NOTICE = "notice"
_MOST_NAMED, _LETTERS_PER_INCH = 6, 17
_PLACING_TABLES = ("GSUB", "GPOS", "GDEF", "MATH", "kern")  # of a font


def apply_style(width: float | None = None, font: str | None = None) -> None:
    WIDTH.set(width)
    mpl.rcdefaults()  # a user's matplotlibrc is no part of a figure's provenance
    sns.set_theme(context="paper", style="ticks", color_codes=False)  # which no `rc_context` could undo
    mpl.rcParams.update(
        {
            "font.family": [installed_font(font) if font else FONT],
            "font.size": 7,
            "axes.titlesize": 7,
            "axes.titley": 1,  # or each drawing measures every panel's ticks to place its title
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
            "pdf.fonttype": 42,  # the default, Type 3, is refused by many publishers
            "svg.hashsalt": "isogloss",  # or its ids differ at each drawing
        }
    )


class StyledFigure(Figure):
    """A figure that can be shown and saved in its own style, after matplotlib's has been put back."""

    style: dict[Any, Any] | None = None

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        with mpl.rc_context(self.style):
            super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> bytes:
        """Jupyter shows a figure by itself only once pyplot has drawn one."""
        self.savefig(image := BytesIO(), format="png", dpi=_SCREEN_DPI)
        return image.getvalue()


def keep_style(figure: StyledFigure) -> Figure:
    """Make the current style the figure's own, for handing it to a user."""
    figure.style = {
        name: mpl.rcParams[name] for name in mpl.rcParams if name not in ("backend", "interactive")
    }
    figure.style["savefig.bbox"] = "tight"
    if WIDTH.get():
        wrap_labels(figure)
    return figure


def new_figure(width: float, height: float, least: float = 0) -> Figure:
    """Return a figure of the width that the study asks for, or else `width`, but at least `least` inches."""
    figure = StyledFigure((max(width_for(width), least), height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def in_a_row(count: int, height: float, stacked: float) -> tuple[Figure, list[Axes]]:
    """Return panels side by side or, in a narrow figure, one above another and `stacked` inches high."""
    if is_narrow():
        figure = new_figure(PAGE_WIDTH, count * stacked + 0.3)
        return figure, list(figure.subplots(count, 1, squeeze=False).flat)
    figure = new_figure(PAGE_WIDTH, height)
    return figure, list(figure.subplots(1, count, squeeze=False).flat)


def grid(count: int, panel: tuple[float, float], columns: int | None = None) -> tuple[Figure, list[Axes]]:
    """Return `count` panels of about `panel` inches. The grid is a page wide until it outgrows a page."""
    if asked := WIDTH.get():
        columns = max(1, int(asked / panel[0] + 0.2))
    elif columns is None:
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


def note_row(axes: Axes, place: int, message: str) -> None:
    """Say in grey, in the middle of a row, why it has no marks."""
    across = axes.get_yaxis_transform()
    axes.text(0.5, place, message, transform=across, ha="center", va="center", size=6, color="#777777")


def notice(message: str) -> Figure:
    """Return a grey box that says why a figure has nothing to show. Its rule must still write a file."""
    figure = new_figure(4.5, 1.2)
    figure.set_label(_NOTICE)
    axes = figure.add_subplot(facecolor=PALE, xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    axes.text(0.5, 0.5, message, transform=axes.transAxes, ha="center", va="center", color="#666666")
    return figure


def is_notice(figure: Figure) -> bool:
    return figure.get_label() == _NOTICE


def add_note(figure: Figure, note: str) -> None:
    """Add a line of small type below the figure, after any that is there."""
    before = figure.get_supxlabel()
    figure.supxlabel(f"{before}\n{note}" if before else note, size=7)


def note_left_out(figure: Figure, why: str, names: Sequence[str]) -> None:
    """Name the panels that were left out for having nothing to show, if there are any."""
    if names:
        more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        note = f"Left out, {why}: {', '.join(names[:_MOST_NAMED])}{more}."
        add_note(figure, fill(note, round(_LETTERS_PER_INCH * figure.get_figwidth())))


def add_legend(figure: Figure, entries: Mapping[str, Artist], columns: int, **look: Any) -> None:
    """Add a legend, in fewer `columns` if it would stick out. The figure then grows by the added lines."""
    look = ({"handlelength": 1.2, "columnspacing": 1, "handletextpad": 0.5} if is_narrow() else {}) | look
    heights = []
    for count in range(min(columns, len(entries)), 0, -1):
        # matplotlib hides a label that starts with an underscore, unless it is set afterwards.
        legend = figure.legend(list(entries.values()), ["."] * len(entries), ncols=count, **look)
        for text, label in zip(legend.get_texts(), entries, strict=True):
            text.set_text(label)
        heights.append((box := legend.get_window_extent()).height / figure.dpi)
        if count == 1 or box.width <= figure.bbox.width:
            break
        legend.remove()
    if heights and figure.get_layout_engine():
        figure.set_figheight(figure.get_figheight() + heights[-1] - heights[0])


def legend_above(figure: Figure, entries: Mapping[str, Artist], columns: int = 4) -> None:
    add_legend(figure, entries, columns, loc="outside upper center")


@cache
def _embed_fonts_sooner() -> None:
    """Leave the tables for placing glyphs out of a PDF's fonts, since its glyphs are placed already.

    Cutting those tables down to the glyphs in use is slow, and matplotlib has no setting to leave them out.
    """
    from fontTools.subset import Options

    getattr(Options, "_drop_tables_default", []).extend(_PLACING_TABLES)


def save(figure: Figure, paths: Mapping[str, Path], title: str, subject: str) -> tuple[float, float]:
    """Save the figure to `paths`, by format, and return its size in inches. Equal tables give equal bytes."""
    dpi = min(_COLUMN_DPI if is_narrow() else _DPI, _MOST_PIXELS / max(figure.get_size_inches()))
    figure.set_dpi(max(dpi, _DPI / 2) if WIDTH.get() else dpi)  # text is not equally wide at every resolution
    ignore_empty_labels(figure)
    if WIDTH.get():
        wrap_labels(figure)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)  # solved once; with any engine, even "none", each file is drawn twice
    box = figure.get_tightbbox()
    pin_layout(figure)
    if (asked := WIDTH.get()) and box.width <= asked:  # exactly, so that nothing need be scaled to fit
        box = box.padded((asked - box.width) / 2, 0.03)
    else:
        box = box.padded(0 if asked else 0.05)
    metadata: dict[str, dict[str, str | None]] = {
        "pdf": {"Subject": subject, "CreationDate": None},
        "png": {"Subject": subject},
        "svg": {"Description": subject, "Date": None},
    }
    if "pdf" in paths:
        _embed_fonts_sooner()
    for name, path in paths.items():
        figure.savefig(path, dpi=figure.dpi, bbox_inches=box, metadata={"Title": title} | metadata[name])
    return box.width, box.height
