"""The report on separability."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from isogloss.figures.catalogue import Catalogue
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.report.sections import (
    GEOMETRY,
    NO,
    REFUTED,
    UNMEASURED,
    YES,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    Widget,
    resting_on,
    stability_verdict,
)

_TOO_FEW = Answer(UNMEASURED, "It needs two language pairs with enough word pairs and no language in common.")
_METRICS = {
    "causal": "causal inner product",
    "euclidean": "ordinary (Euclidean) inner product",
    "crossfit": "causal inner product, cross-fitted",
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
        f"Language pairs with no language in common overlap by {rows.value['causal']:z.3f} under the causal "
        f"inner product, against {rows.value['euclidean']:z.3f} under the ordinary one. That drop of "
        f"{gain.value:z.3f} is {'' if better else 'not shown to be '}more than the {gain.shuffled:z.3f} "
        f"that shuffled rows give ({stated('q', gain.q)})."
    )
    size = f"overlap from {rows.value['euclidean']:z.2f} to {rows.value['causal']:z.2f}"
    return resting_on(linearity, Answer(YES if better else NO, sentence, size))


def _unrelated(whitening: pd.DataFrame) -> float:
    """Return the mean absolute cosine of two random directions in the whitened space."""
    return math.sqrt(2 / (math.pi * whitening["rank"][0]))


def separable(overlap: pd.DataFrame, whitening: pd.DataFrame, linearity: pd.DataFrame) -> Answer:
    if "crossfit" not in (rows := _disjoint(overlap)).index:
        return _TOO_FEW
    left, unrelated = rows.loc["crossfit"], _unrelated(whitening)
    sentence = (
        f"Cross-fitted, the overlap is {left.value:z.3f}, against {left.shuffled:z.3f} with shuffled rows "
        f"({stated('q', left.q)}). Unrelated directions in a space this size have {unrelated:z.3f}"
    )
    size = f"overlap {left.value:z.3f}, unrelated {unrelated:z.3f}"
    if left.q < LEVEL and left.low > unrelated:
        return Answer(REFUTED, f"{sentence}. It exceeds both, so the directions are not independent.", size)
    sentence += ", and it is not shown to exceed both."
    if stability_verdict(linearity) == YES:
        return Answer(YES, sentence, size)
    sentence += " But some directions are weak or not established, and noise overlaps little too."
    return Answer(NO, sentence, size, "noisy directions overlap little anyway")


def _overlap_summary(
    overlap: pd.DataFrame, whitening: pd.DataFrame, linearity: pd.DataFrame
) -> Iterator[Summary]:
    if "crossfit" in (rows := _disjoint(overlap)).index:
        left, unrelated = rows.loc["crossfit"], _unrelated(whitening)
        comparison = (
            f"which is {left.value / unrelated:.1f} times as much as unrelated directions do"
            if separable(overlap, whitening, linearity).verdict == REFUTED
            else "which is not shown to exceed both controls"
        )
        yield Summary(
            f"The directions of pairs with no language in common overlap by {left.value:z.3f}, {comparison}.",
            "Overlap (0 is a right angle)",
            [
                Bar("The model", left.value),
                Bar("Unrelated directions", unrelated, is_control=True),
                Bar("Noise (shuffled rows)", left.shuffled, is_control=True),
            ],
            ".3f",
            reach=0.1,
        )


def _gain_summary(overlap: pd.DataFrame) -> Iterator[Summary]:
    if "causal_gain" in (rows := _disjoint(overlap)).index:
        yield Summary(
            f"Measured with the causal inner product, the overlap is {rows.value['causal']:z.3f} instead of "
            f"{rows.value['euclidean']:z.3f}.",
            "Drop in overlap",
            [
                Bar("The model", rows.value["causal_gain"]),
                Bar("Noise (shuffled rows)", rows.shuffled["causal_gain"], is_control=True),
            ],
            ".3f",
            reach=0.1,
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
        "matrices": [
            [title, each.astype(object).where(each.notna(), None).to_numpy().tolist()]
            for title, each in matrices.items()
        ],
    }


_METHOD = """
If German to English and Spanish to French are independent, their directions are at right angles. Their
overlap is the absolute value of their cosine: 0 at right angles, and 1 along one line. Angles depend on how
they are measured. The paper proposes the causal inner product, which first whitens the space so that the
vocabulary spreads equally in every direction. It claims that this makes languages more nearly independent
than the ordinary, Euclidean inner product does.

Two artefacts are avoided. Language pairs that share a language overlap by construction, so they are left out.
Directions that are made from the same words overlap by accident, so a cross-fitted cosine takes one direction
from training words and the other from held-out words. The control is shuffled rows: the same analysis with
each token given another token's unembedding row. The directions count as independent only if they are strong
and no overlap is shown to remain.
"""
_INDEPENDENT = "Are the directions of different language pairs independent?"
_GAINED = "Does the paper's causal inner product make them overlap less than the ordinary one?"

SECTION = Section(
    {_INDEPENDENT: separable, _GAINED: gained},
    widgets=[Widget("heatmap", "The cosine of any two directions", _heatmap)],
    method=_METHOD,
    highlights=[Highlight(21, _INDEPENDENT, _overlap_summary), Highlight(35, _GAINED, _gain_summary)],
    topic=GEOMETRY,
)
