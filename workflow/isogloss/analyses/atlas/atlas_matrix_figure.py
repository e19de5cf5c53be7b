"""Each two languages' cosine in the order of the model's tree, beside the baseline and the control."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from isogloss.analyses.atlas.look import (
    ESTIMATOR_TITLES,
    UNPLACED,
    colours,
    family_key,
    markers,
    script_key,
    tree_order,
)
from isogloss.analyses.atlas.names import CROSSFIT, SHUFFLED, TOKEN_COUNTS
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import PAGE_WIDTH, WIDTH, is_narrow, width_for
from isogloss.figures.style import legend_above, new_figure, notice

_CELL = 0.08  # inches: a line of 5.5-point type


def _mark_scripts(axes: Axes, catalogue: Catalogue, order: list[str]) -> None:
    """Draw each language's script marker between its name and the matrix, on both axes."""
    figure = axes.get_figure(root=True)
    look: dict[str, Any] = {"ms": 3.4, "mew": 0, "clip_on": False, "in_layout": False}
    below = offset_copy(axes.get_xaxis_transform(), figure, y=-4, units="points")
    left = offset_copy(axes.get_yaxis_transform(), figure, x=-4, units="points")
    for place, (colour, marker) in enumerate(
        zip(colours(catalogue, order), markers(catalogue, order), strict=True)
    ):
        for x, y, transform in ((place, 0, below), (0, place, left)):
            axes.add_artist(Line2D([x], [y], transform=transform, color=colour, marker=marker, **look))


def draw_atlas_matrix(
    catalogue: Catalogue, atlas_similarity: pd.DataFrame, atlas_tree: pd.DataFrame
) -> Figure:
    if atlas_similarity.empty:
        return notice(UNPLACED)
    order = tree_order(catalogue, atlas_tree, sorted(set(atlas_similarity.language_a)))
    side = max(2.6, _CELL * len(order))
    if is_narrow(max(1.4 * side + 2, PAGE_WIDTH)) and WIDTH.get():
        width = max(width_for(side), _CELL * len(order) + 1.5)
        figure = new_figure(width, 1.3 * width + 0.8, least=width)
        panels = figure.subplot_mosaic([[CROSSFIT] * 2, [TOKEN_COUNTS, SHUFFLED]], height_ratios=[1, 0.5])
    else:
        figure = new_figure(1.4 * side + 2, side + 1.8, least=1.4 * _CELL * len(order) + 2)
        panels = figure.subplot_mosaic(
            [[CROSSFIT, TOKEN_COUNTS], [CROSSFIT, SHUFFLED]], width_ratios=[1, 0.4]
        )
    for estimator, title in ESTIMATOR_TITLES.items():
        rows = atlas_similarity[atlas_similarity.estimator == estimator]
        values = rows.pivot(index="language_a", columns="language_b", values="cosine").loc[order, order]
        image = panels[estimator].imshow(values, cmap="PRGn", vmin=-1, vmax=1, interpolation="none")
        panels[estimator].set(title=title, xticks=[], yticks=[])
        panels[estimator].spines[:].set(visible=True, color="#bbbbbb")
    axes, names = panels[CROSSFIT], list(map(catalogue.name, order))
    axes.set_xticks(range(len(order)), names, rotation=90)
    axes.set_yticks(range(len(order)), names)
    axes.tick_params(length=0, pad=8, labelsize=5.5 if len(order) > 25 else 6.5)
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        for label, colour in zip(labels, colours(catalogue, order), strict=True):
            label.set_color(colour)
    _mark_scripts(axes, catalogue, order)
    figure.colorbar(image, ax=[panels[TOKEN_COUNTS], panels[SHUFFLED]], label="Cosine", shrink=0.5, aspect=35)
    legend_above(figure, {**family_key(catalogue), **script_key(catalogue)}, columns=max(5, round(side)))
    return figure


run = figure_step(draw_atlas_matrix)
