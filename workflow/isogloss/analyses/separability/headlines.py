"""The headline numbers of separability."""

from collections.abc import Iterator

import numpy as np

from isogloss.analyses.measures import SHARE, Measure, Rows, Sample, single, units, where

PRINTED = {
    "overlap_causal": "|cos|, no shared language: causal",
    "overlap_euclidean": "  Euclidean",
    "overlap_crossfit": "  cross-fitted",
    "overlap_crossfit_shuffled": "  cross-fitted, shuffled rows",
}


def measures(overlap: Rows, inner_products: Rows) -> Iterator[Measure]:
    disjoint = [
        row for row in inner_products if row["kinship"] == "disjoint" and row["concept_a"] < row["concept_b"]
    ]

    def sample(metric: str) -> Sample:
        return Sample(
            units(where(disjoint, metric=metric), "cosine"), lambda each: np.abs(each).mean(), SHARE
        )

    for metric in ("causal", "euclidean", "crossfit"):
        rows = where(overlap, kinship="disjoint", metric=metric)
        yield single(f"overlap_{metric}", rows, "value", sample=sample(metric))
        # The table has one of the shuffles, which varies more than their mean does.
        one = sample(f"shuffled_{metric}")._replace(stands_in=True)
        yield single(f"overlap_{metric}_shuffled", rows, "shuffled", sample=one)
