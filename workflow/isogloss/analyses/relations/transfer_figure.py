"""How well a relation's direction in one language separates its pairs in another."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.heatmaps import language_heatmap, square_side, stacked_height
from isogloss.figures.page import is_narrow
from isogloss.figures.scatter import reference_name, scatter_with_fit
from isogloss.figures.style import new_figure, note_left_out, notice


def _panels(languages: int, relations: int, references: int) -> tuple[Figure, list[list[Axes]]]:
    """Return a row of panels for each relation: one for its heatmap, and then one for each reference."""
    side = square_side(languages)
    widths = [side + 0.2, *[1.7] * references]
    natural = sum(widths) + 0.5 * len(widths) + 0.6
    if not is_narrow(natural):
        figure = new_figure(natural, (side + 0.9) * relations)
        return figure, figure.subplots(relations, len(widths), width_ratios=widths, squeeze=False).tolist()
    lines = -(-references // 2)
    heights = [stacked_height(languages), 1.6 * lines or 0.01] * relations
    figure = new_figure(natural, sum(heights))
    parts = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False).reshape(-1, 2)
    return figure, [
        [above.add_subplot(), *(below.add_subplot(lines, 2, 1 + place) for place in range(references))]
        for above, below in parts
    ]


def draw_transfer(catalogue: Catalogue, transfer: pd.DataFrame, transfer_similarity: pd.DataFrame) -> Figure:
    if (relations := transfer.dropna(subset="auc").relation.unique()).size == 0:
        return notice("No relation has enough word pairs in two languages.")
    references = transfer_similarity.dropna(subset="r").reference.unique()
    codes = catalogue.paired_codes
    figure, rows = _panels(len(codes), len(relations), len(references))
    tests = transfer_similarity.set_index(["relation", "reference"])
    for relation, (first, *others) in zip(relations, rows, strict=True):
        own = transfer[transfer.relation == relation]
        cells = own[own.reference == own.reference.iloc[0]]
        counts = cells.groupby("source").n_source_pairs.first()
        scores = cells.pivot(index="source", columns="target", values="auc")
        language_heatmap(first, catalogue, scores, ".2f", codes, codes, vmin=0, vmax=1, cmap="PRGn")
        first.set_yticklabels([f"{catalogue.name(code)} ({counts.get(code, 0)})" for code in codes])
        first.set(xlabel="Tested on unseen word pairs of", ylabel="Direction from (word pairs)")
        first.set_title(f"{catalogue.label(relation)}: AUC, where 0.5 is chance", weight="bold")
        for axes, reference in zip(others, references, strict=True):
            points = own[own.reference == reference].dropna(subset=["auc", "similarity"])
            if pd.isna((test := tests.loc[relation, reference]).r):
                axes.remove()
                continue
            scatter_with_fit(axes, points.similarity, points.auc, test)
            axes.set(xlabel=reference_name(reference), ylabel="Transfer AUC")
            axes.set_box_aspect(None if is_narrow() else 1)
    lacking = [catalogue.label(name) for name in transfer.relation.unique() if name not in relations]
    note_left_out(figure, "with too few word pairs", lacking)
    return figure


run = figure_step(draw_transfer)
