"""The headline numbers of linearity."""

from collections.abc import Iterator

from isogloss.analyses.measures import (
    COSINE,
    OUT_OF,
    POSITIVE,
    SHARE,
    WHOLE,
    Label,
    Measure,
    Rows,
    count_of,
    median_of,
)
from isogloss.concepts import OK, is_contrast
from isogloss.geometry.resampling import LEVEL

LABELS = {
    "usable_contrasts": Label(
        "Language pairs with enough word pairs", "language pairs with enough words", form=OUT_OF
    ),
    "stable_contrasts": Label("Stable language pairs", "  stable, q < 0.05", form=OUT_OF),
    "established_contrasts": Label(
        "Language pairs that are stable and more than spelling", "  and more than spelling", form=OUT_OF
    ),
    "beyond_spelling_languages": Label("Languages distinguished from their enciphered versions", form=OUT_OF),
    "median_pairs": Label(
        "Word pairs per language pair, median", "word pairs per language pair, median", form=WHOLE
    ),
    "median_linearity_auc": Label("Linearity AUC, median", "linearity AUC, median"),
    "median_heldout_cosine": Label("Cosine of training and held-out directions, median"),
    "median_flipped_cosine": Label("Cosine under sign flips, 95th percentile, median"),
    "median_split_cosine": Label(
        "Cosine of the two folds' directions, median", "cosine of the two folds' directions, median"
    ),
    "median_split_cosine_shuffled": Label(
        "Cosine of the two folds, shuffled rows, median", "  shuffled rows"
    ),
    "median_split_cosine_enciphered": Label("Cosine of the two folds, enciphered, median", "  enciphered"),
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
