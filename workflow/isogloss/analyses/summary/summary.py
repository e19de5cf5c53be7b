"""Puts the models' headline numbers side by side, and measures how well their overlap matrices agree."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from isogloss.analyses.inference import (
    AGREEMENT_COLUMNS,
    UNTESTED,
    agreement_cells,
    also_beyond_shuffles,
    language_orders,
    with_q,
)
from isogloss.concepts import ends
from isogloss.geometry.similarity import agreement_test, disjoint_pairs
from isogloss.step import Step
from isogloss.storage.matrices import contrast_ends, cosines_of
from isogloss.storage.shuffles import Shuffles
from isogloss.storage.tables import Row, read_table, write_table


def _agreements(step: Step) -> Iterator[Row]:
    """Yield how well each two models agree on the cosines of language pairs with no language in common.

    The cosines are cross-fitted, since plain ones would agree through shared words alone.
    """
    contrasts, tables = step.settings["contrasts"], step.each("inner_products")
    if len(tables) < 2 or step.settings.get("lacks_pairs"):
        yield from ({"model_a": a, "model_b": b, **UNTESTED} for a, b in combinations(tables, 2))
        return
    codes = sorted({code for contrast in contrasts for code in ends(contrast)})
    places, orders = contrast_ends(contrasts, codes), language_orders(step, len(codes))
    cosines = {
        model: cosines_of(read_table(path, metric="crossfit"), contrasts) for model, path in tables.items()
    }
    for a, b in combinations(cosines, 2):
        one, other = disjoint_pairs(cosines[a] + cosines[b], places)
        compared, result = [*one, *other], agreement_test(cosines[a], cosines[b], places, orders)
        for model, rival in ((a, b), (b, a)):
            if path := step.each("shuffles").get(model):
                shuffled = Shuffles.read(path).among(contrasts)[:, one, other]
                result = also_beyond_shuffles(
                    result, cosines[model][one, other], shuffled, cosines[rival][one, other]
                )
        yield {"model_a": a, "model_b": b, **agreement_cells(result, len(np.unique(places[compared])))}


def run(step: Step) -> None:
    rows = (
        row | {"model": model} for model, path in step.each("headlines").items() for row in read_table(path)
    )
    write_table(step.outputs["headlines"], ["model", "measure", "value", "n", "low", "high"], rows)
    write_table(
        step.outputs["agreement"], ["model_a", "model_b", *AGREEMENT_COLUMNS], with_q(_agreements(step))
    )
