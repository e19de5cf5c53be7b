"""The headline numbers of hierarchy."""

from collections.abc import Iterator
from statistics import fmean

from isogloss.analyses.measures import Measure, Rows, single, where

PRINTED = {
    "vertex_accuracy_real": "held-out tokens at own vertex",
    "vertex_accuracy_permuted": "  permuted labels",
    "vertex_accuracy_random": "  random tokens",
}


def measures(hierarchy: Rows, families: Rows) -> Iterator[Measure]:
    scored = [row for row in where(hierarchy, estimator="lda") if row["heldout_accuracy"]]
    for tokens in ("real", "permuted", "random"):
        rows = where(scored, tokens=tokens)
        counts = [int(row["n_heldout"]) for row in rows]
        accuracy = fmean([float(row["heldout_accuracy"]) for row in rows], counts) if rows else None
        yield f"vertex_accuracy_{tokens}", accuracy, sum(counts)
    for column in ("gap", "permuted_gap", "p"):
        yield single(f"family_{column}", families, column, "n_languages")
