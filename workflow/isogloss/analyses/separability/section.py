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
    "euclidean": "Euclidean (ordinary)",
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
        f"Contrasts with no language in common overlap by {rows.value['causal']:z.3f} under the causal inner "
        f"product, against {rows.value['euclidean']:z.3f} under the ordinary one. That drop of "
        f"{gain.value:z.3f} is {'' if better else 'not shown to be '}more than the {gain.shuffled:z.3f} that "
        f"shuffled rows give ({stated('q', gain.q)}). "
        + f"Cross-fitted, the overlap is {left.value:z.3f}, against {left.shuffled:z.3f} with shuffled rows "
        f"({stated('q', left.q)}). Unrelated directions in a space this size have {unrelated:z.3f}, and "
        + (
            "it exceeds both, so the directions are not independent."
            if overlapping
            else "it is not shown to exceed both."
        )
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


_METHOD = """
If German to English and Spanish to French are independent, their directions stand at right angles. Their
overlap is the size of their cosine: 0 at right angles, and 1 along one line. Angles depend on how one
measures. The paper proposes the causal inner product, which first rescales the space so that the vocabulary
spreads equally in every direction, and claims that it makes languages more nearly independent than the
ordinary, Euclidean one does.

Two traps are avoided. Contrasts that share a language overlap by construction, so they are left out. And
directions that are made from the same words overlap by accident, so a cross-fitted cosine takes one
direction from training pairs and the other from held-out pairs. The control is shuffled rows: the same
analysis with each token given another token's row. Yes takes both that the causal inner product helps and
that no overlap is shown to remain. Partly is the first alone.
"""

SECTION = Section(
    {"Are the directions of different language pairs independent of each other?": separable},
    widgets=[Widget("heatmap", "The cosine of any two directions", _heatmap)],
    method=_METHOD,
)
