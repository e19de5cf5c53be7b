"""What the simplex and the projections share: tokens, vertices and their key."""

from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.colours import hues
from isogloss.figures.style import GREY, INK, legend_above
from isogloss.seeds import HELD_OUT, TRAINING

SIMPLEX_TITLES = {
    "segment": "Two languages",
    "triangle": "Three languages",
    "tetrahedron": "Four languages",
    "simplex": "All languages, on three principal axes",
    "permuted": "Control: labels permuted",
}


def language_hues(catalogue: Catalogue, family: str) -> dict[str, str]:
    """Return a colour for each language in one family's figures. Its own languages get the most distinct."""
    codes = sorted(catalogue.languages.index, key=lambda code: catalogue.languages.family[code] != family)
    return dict(zip(codes, hues(len(codes)), strict=True))


def scatter_tokens(
    axes: Any, catalogue: Catalogue, family: str, points: pd.DataFrame, names: list[str]
) -> None:
    colours = language_hues(catalogue, family)
    flat: dict[str, Any] = {"linewidths": 0, "rasterized": True} | (
        {"depthshade": False} if "z" in names else {}
    )
    axes.scatter(*points.loc[points.kind == "random", names].to_numpy().T, s=2, color=GREY, alpha=0.5, **flat)
    for fold, size, alpha in ((TRAINING, 2, 0.25), (HELD_OUT, 6, 0.75)):
        for language, tokens in points[points.kind == fold].groupby("language"):
            style = {"color": colours[language], "marker": catalogue.marker(language)}
            axes.scatter(*tokens[names].to_numpy().T, s=size, alpha=alpha, **style, **flat)
    for vertex in points[points.kind == "vertex"].itertuples():
        style = {"color": colours[vertex.language], "marker": catalogue.marker(vertex.language)}
        axes.plot(
            *([getattr(vertex, name)] for name in names), ms=5.5, mec="white", mew=0.8, zorder=6, **style
        )
    for name in names:
        getattr(axes, f"{name}axis").set_major_locator(MaxNLocator(5))


def add_key(
    figure: Figure, catalogue: Catalogue, points: pd.DataFrame, family: str, hierarchy: pd.DataFrame
) -> None:
    def dot(colour: str, marker: str = "o", size: float = 4, alpha: float = 1) -> Line2D:
        return Line2D([], [], color=colour, marker=marker, ms=size, mew=0, lw=0, alpha=alpha)

    colours = language_hues(catalogue, family)
    drawn = catalogue.languages.index[catalogue.languages.index.isin(points.language.unique())]
    key: dict[str, Artist] = {
        catalogue.name(code): dot(colours[code], catalogue.marker(code), 5) for code in drawn
    }
    key |= {"held-out token": dot(INK, size=3), "training token": dot(INK, size=2, alpha=0.4)}
    key |= {"random token": dot(GREY, size=2), f"{family} vector": Line2D([], [], color="black", lw=1.2)}
    legend_above(figure, key, 4 if figure.get_figwidth() < 6 else 6)
    scores = hierarchy[(hierarchy.family == family) & (hierarchy.estimator == "lda")].set_index("tokens")
    if pd.notna(scores.heldout_accuracy["real"]):
        real, permuted, random = scores.heldout_accuracy[["real", "permuted", "random"]]
        found = (
            f"{real:.0%} of {scores.n_heldout['real']} held-out {family} tokens are nearest their own vertex"
        )
        figure.supxlabel(f"{found}\n(permuted labels: {permuted:.0%}; random tokens: {random:.0%})", size=7)


def family_arrow(axes: Any, points: pd.DataFrame) -> None:
    tip = points.loc[points.kind == "family", ["x", "y"]].to_numpy()[0]
    style = {"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0, "lw": 1.2}
    axes.annotate("", tip, (0, 0), arrowprops=style, zorder=7)
