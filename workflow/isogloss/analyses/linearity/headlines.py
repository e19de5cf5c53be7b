"""The headline numbers of linearity."""

from collections.abc import Iterator

from isogloss.analyses.measures import COSINE, POSITIVE, SHARE, Measure, Rows, count_of, median_of
from isogloss.concepts import OK, is_contrast
from isogloss.geometry.resampling import LEVEL

PRINTED = {
    "usable_contrasts": "contrasts with enough pairs",
    "stable_contrasts": "  stable, q < 0.05",
    "established_contrasts": "  and more than spelling",
    "median_split_cosine": "cosine of the two folds' directions, median",
    "median_split_cosine_shuffled": "  shuffled rows",
    "median_split_cosine_enciphered": "  enciphered",
    "median_pairs": "pairs per contrast, median",
    "median_linearity_auc": "linearity AUC, median",
}


def measures(linearity: Rows, spelling: Rows) -> Iterator[Measure]:
    contrasts = [row for row in linearity if is_contrast(row["concept"])]
    tested = [row for row in contrasts if row["q"]]
    yield count_of("usable_contrasts", contrasts, lambda row: row["status"] == OK)
    yield count_of("stable_contrasts", tested, lambda row: float(row["q"]) < LEVEL)
    yield median_of("median_pairs", contrasts, "n_pairs", POSITIVE)
    yield median_of("median_linearity_auc", contrasts, "auc", SHARE)
    yield median_of("median_heldout_cosine", tested, "heldout_cosine", COSINE)
    yield median_of("median_flipped_cosine", tested, "flipped_cosine", COSINE)
    for column in ("split_cosine", "split_cosine_shuffled", "split_cosine_enciphered"):
        yield median_of(f"median_{column}", contrasts, column, COSINE)
    yield count_of("established_contrasts", tested, lambda row: row["established"] == "1")
    yield count_of("beyond_spelling_languages", spelling, lambda row: row["beyond_spelling"] == "1")
