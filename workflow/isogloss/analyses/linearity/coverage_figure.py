"""How many of each concept's meanings gave a pair, and where the rest were lost."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.concepts import OK
from isogloss.data.counts import PIECES, TEXT
from isogloss.figures.catalogue import Catalogue
from isogloss.figures.drawing import figure_step
from isogloss.figures.page import is_narrow
from isogloss.figures.style import INK, legend_above, new_figure

_LOSSES = {
    "token_taken": ("token used by another word pair", "#5e5e5e"),
    "cognate": ("spelt alike, dropped", "#a9cdc2"),
    "same_token": ("same token on both sides", "#8f8f8f"),
    "homograph": ("homograph, dropped", "#d9c98c"),
    "unknown_token": ("unknown token", "#c9b3d6"),
    "not_single_token": ("not a single token", "#e2e2e2"),
}


def draw_coverage(catalogue: Catalogue, coverage: pd.DataFrame, linearity: pd.DataFrame) -> Figure:
    order = list(catalogue.concepts.index)
    counts = coverage.pivot(index="concept", columns="outcome", values="n_meanings").loc[order]
    scores = linearity.set_index("concept")
    enough = scores.status == OK
    figure = new_figure(5.5, 0.14 * len(order) + 1.1)
    axes, places = figure.add_subplot(), range(len(order))
    axes.barh(places, counts.kept, color=list(map(catalogue.colour, order)), linewidth=0)
    key = {f"word pairs: {name}": Patch(color=colour) for name, colour in catalogue.group_colours().items()}
    left = counts.kept
    for outcome, (label, colour) in _LOSSES.items():
        if outcome in counts and counts[outcome].any():
            hatch = "/////" if outcome == "token_taken" else None  # its grey is near that of relations
            axes.barh(places, counts[outcome], left=left, color=colour, linewidth=0, hatch=hatch)
            key[label] = Patch(facecolor=colour, linewidth=0, hatch=hatch)
            left = left + counts[outcome]
    for place, concept in enumerate(order):
        note = " running text" if scores.words[concept] == TEXT else f" {counts.kept[concept]}"
        note += "" if enough[concept] else " (too few)"
        axes.text(
            left[concept], place, note, va="center", size=6, color=INK if enough[concept] else "#888888"
        )
    axes.set_yticks(places, list(map(catalogue.label, order)))
    axes.set(xlim=(0, (1.4 if is_narrow() else 1.18) * max(left.max(), 1)), ylim=(len(order) - 0.4, -0.6))
    used = "those used" if (scores.words == PIECES).any() else "the word pairs"
    axes.set_xlabel(f"Meanings with a word on both sides (the number counts {used})")
    legend_above(figure, key, 3)
    return figure


run = figure_step(draw_coverage)
