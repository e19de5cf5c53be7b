"""The report on separability."""

import math
from typing import Any

import pandas as pd

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    NO,
    REFUTED,
    UNMEASURED,
    YES,
    Answer,
    Section,
    Widget,
    resting_on,
    stability_verdict,
)

_TOO_FEW = Answer(UNMEASURED, "It takes two contrasts with enough pairs and no language in common.")
_METRICS = {
    "causal": "causal",
    "euclidean": "Euclidean (ordinary)",
    "crossfit": "cross-fitted",
    "shuffled_causal": "control: shuffled rows",
}


def _disjoint(overlap: pd.DataFrame) -> pd.DataFrame:
    return overlap[overlap.kinship == "disjoint"].set_index("metric")


def gained(overlap: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    if "causal_gain" not in (rows := _disjoint(overlap)).index:
        return _TOO_FEW
    gain = rows.loc["causal_gain"]
    better = gain.q < LEVEL and gain.value > 0
    sentence = (
        f"Contrasts with no language in common overlap by {rows.value['causal']:z.3f} under the causal inner "
        f"product, against {rows.value['euclidean']:z.3f} under the ordinary one. That drop of "
        f"{gain.value:z.3f} is {'' if better else 'not shown to be '}more than the {gain.shuffled:z.3f} that "
        f"shuffled rows give ({stated('q', gain.q)})."
    )
    size = f"{rows.value['euclidean']:z.2f} to {rows.value['causal']:z.2f}"
    return resting_on(linearity, Answer(YES if better else NO, sentence, size))


def separable(overlap: pd.DataFrame, whitening: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    if "crossfit" not in (rows := _disjoint(overlap)).index:
        return _TOO_FEW
    left, unrelated = rows.loc["crossfit"], math.sqrt(2 / (math.pi * whitening["rank"][0]))
    sentence = (
        f"Cross-fitted, the overlap is {left.value:z.3f}, against {left.shuffled:z.3f} with shuffled rows "
        f"({stated('q', left.q)}). Unrelated directions in a space this size have {unrelated:z.3f}"
    )
    size = f"overlap {left.value:z.2f}"
    if left.q < LEVEL and left.low > unrelated:
        return Answer(REFUTED, f"{sentence}. It exceeds both, so the directions are not independent.", size)
    sentence += ", and it is not shown to exceed both."
    if stability_verdict(linearity) == YES:
        return Answer(YES, sentence, size)
    return Answer(NO, f"{sentence} But some directions are weak, and noise overlaps little.", size)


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
analysis with each token given another token's row. The directions count as independent only if they
are strong, and no overlap is shown to remain.
"""

SECTION = Section(
    {
        "Are the directions of different language pairs independent of each other?": separable,
        "Does the paper's causal inner product make them overlap less than the ordinary one?": gained,
    },
    widgets=[Widget("heatmap", "The cosine of any two directions", _heatmap)],
    method=_METHOD,
)
