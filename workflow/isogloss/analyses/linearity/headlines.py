"""The headline numbers of linearity."""

from collections.abc import Iterator

from isogloss.analyses.measures import Measure, Rows, over, where
from isogloss.concepts import OK, is_contrast
from isogloss.geometry.resampling import LEVEL

PRINTED = {
    "usable_contrasts": "contrasts with enough pairs",
    "stable_contrasts": "  stable against sign flips, q < 0.05",
    "median_pairs": "pairs per contrast, median",
    "median_linearity_auc": "linearity AUC, median",
}


def measures(linearity: Rows) -> Iterator[Measure]:
    contrasts = [row for row in linearity if is_contrast(row["concept"])]
    tested = [row for row in contrasts if row["q"]]
    yield "usable_contrasts", len(where(contrasts, status=OK)), len(contrasts)
    yield "stable_contrasts", sum(float(row["q"]) < LEVEL for row in tested), len(tested)
    yield over("median_pairs", contrasts, "n_pairs")
    yield over("median_linearity_auc", contrasts, "auc")
    yield over("median_heldout_cosine", tested, "heldout_cosine")
    yield over("median_flipped_cosine", tested, "flipped_cosine")
