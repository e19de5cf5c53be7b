"""The report on separability."""

import math
from typing import Any

import pandas as pd

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    NO,
    PARTLY,
    UNMEASURED,
    YES,
    Answer,
    Section,
    Widget,
    stability_verdict,
)

_METRICS = {
    "causal": "causal",
    "euclidean": "Euclidean",
    "crossfit": "cross-fitted",
    "shuffled_causal": "control: shuffled rows",
}


def separable(overlap: pd.DataFrame, whitening: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    rows = overlap[overlap.kinship == "disjoint"].set_index("metric")
    if "crossfit" not in rows.index:
        return Answer(UNMEASURED, "It takes two contrasts with enough pairs and no language in common.")
    gain, left = rows.loc["causal_gain"], rows.loc["crossfit"]
    unrelated = math.sqrt(2 / (math.pi * whitening["rank"][0]))  # the mean |cos| of random directions
    better, overlapping = gain.q < LEVEL and gain.value > 0, left.q < LEVEL and left.low > unrelated
    noisy = better and not overlapping and stability_verdict(linearity) != YES
    return Answer(
        NO if not better else PARTLY if overlapping or noisy else YES,
        f"Contrasts with no language in common have a mean |cos| of {rows.value['causal']:z.3f} "
        "under the causal "
        f"product and {rows.value['euclidean']:z.3f} under the Euclidean, a gain of {gain.value:z.3f} where "
        f"shuffled rows give {gain.shuffled:z.3f} ({stated('q', gain.q)}); "
        + ("overlap remains, since" if overlapping else "no overlap is shown to remain, since")
        + f" the cross-fitted |cos| is {left.value:z.3f} against {left.shuffled:z.3f} shuffled "
        f"({stated('q', left.q)}) and {unrelated:z.3f} for unrelated directions."
        + (" Not all directions are shown to be stable, and noise overlaps little." if noisy else ""),
    )


def _heatmap(catalogue: Catalogue, inner_products: pd.DataFrame) -> dict[str, Any]:
    order = catalogue.concepts.index
    matrices = {
        title: inner_products[inner_products.metric == metric]
        .pivot(index="concept_a", columns="concept_b", values="cosine")
        .reindex(index=order, columns=order)
        .round(3)
        for metric, title in _METRICS.items()
    }
    return {
        "labels": list(catalogue.concepts.label),
        "colours": list(map(catalogue.colour, order)),
        "metrics": [
            [title, each.astype(object).where(each.notna(), None).to_numpy().tolist()]
            for title, each in matrices.items()
        ],
    }


SECTION = Section(
    {"Are the directions separable?": separable},
    widgets=[Widget("heatmap", "Overlap", "Cosines: point at a cell", _heatmap)],
)
