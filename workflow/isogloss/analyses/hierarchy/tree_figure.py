"""The tree of languages, with the bootstrap support of each branch."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.style import GREY, INK, legend_above, new_figure, notice

Clade = frozenset[str]
_WELL_SUPPORTED = 0.7


def _children(parent: Clade, clades: list[Clade]) -> list[Clade]:
    inside = [each for each in [*clades, *(frozenset([code]) for code in parent)] if each < parent]
    largest = (each for each in inside if not any(each < other for other in inside))
    return sorted(largest, key=lambda each: (len(each), sorted(each)))


def draw_tree(catalogue: Catalogue, tree: pd.DataFrame) -> Figure:
    if tree.empty:
        return notice("A tree needs four languages with enough tokens of their own.")
    support = {frozenset(row.clade.split()): row.support for row in tree.itertuples()}
    root: Clade = frozenset().union(*support)
    figure = new_figure(4.5, 0.22 * len(root) + 0.9)
    axes = figure.add_subplot()
    leaves: list[str] = []

    def place(clade: Clade) -> tuple[float, float]:
        """Draws all below the clade, and returns where it stands. Leaves are at x = 0."""
        if len(clade) == 1:
            leaves.extend(clade)
            return 0, len(leaves)
        children = {child: place(child) for child in _children(clade, list(support))}
        left, heights = min(x for x, _ in children.values()) - 1, [y for _, y in children.values()]
        axes.plot([left, left], [min(heights), max(heights)], color=INK, lw=0.9)
        for child, (x, y) in children.items():
            weak = support.get(child, 1) < _WELL_SUPPORTED
            axes.plot([left, x], [y, y], color=GREY if weak else INK, lw=0.9, ls="--" if weak else "-")
            if child in support:
                axes.annotate(
                    f"{support[child]:.0%}", (x, y), (-2, 2), textcoords="offset points", ha="right", size=6
                )
        return left, sum(heights) / len(heights)

    place(root)
    axes.tick_params(left=False, labelleft=False, labelright=True)
    axes.set_yticks(range(1, len(leaves) + 1), list(map(catalogue.name, leaves)), size=7.5)
    for code, label in zip(leaves, axes.get_yticklabels(), strict=True):
        label.set_color(catalogue.hue(code))
    axes.spines[:].set_visible(False)
    axes.set(xticks=[], xmargin=0.01, ylim=(len(leaves) + 0.5, 0.3))
    axes.set_xlabel(
        "Neighbour joining, unrooted and not to scale.\nNumbers: bootstrap support; dashed under 70%"
    )
    legend_above(figure, {name: Patch(color=hue) for name, hue in catalogue.family_colours.items()})
    return figure


run = figure_step(draw_tree)
