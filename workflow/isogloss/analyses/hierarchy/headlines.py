"""The headline numbers of hierarchy."""

from collections.abc import Iterator
from statistics import fmean

from isogloss.analyses.measures import SHARE, Measure, Rows, Sample, mean_of, single, units, where

PRINTED = {
    "vertex_accuracy_by_language_real": "held-out tokens at own vertex, mean by language",
    "vertex_accuracy_by_language_permuted": "  permuted labels",
    "vertex_accuracy_by_language_random": "  random tokens",
}


def measures(hierarchy: Rows, vertices: Rows, families: Rows) -> Iterator[Measure]:
    scored = [row for row in where(hierarchy, estimator="lda") if row["heldout_accuracy"]]
    for tokens in ("real", "permuted", "random"):
        rows = where(scored, tokens=tokens)
        counts = [int(row["n_heldout"]) for row in rows]
        accuracy = fmean([float(row["heldout_accuracy"]) for row in rows], counts) if rows else None
        languages = units(where(vertices, estimator="lda", tokens=tokens), "heldout_accuracy", "n_heldout")
        sample = Sample(languages, lambda each: fmean(*each.T), SHARE)
        yield Measure(f"vertex_accuracy_{tokens}", accuracy, sum(counts), sample)
    gap = single("family_gap", families, "gap", "n_languages")
    yield (
        gap._replace(interval=(float(families[0]["gap_low"]), float(families[0]["gap_high"])))
        if gap.n
        else gap
    )
    for column in ("permuted_gap", "p"):
        yield single(f"family_{column}", families, column, "n_languages")
    # The measures above count tokens, of which one language may have most.
    for tokens in ("real", "permuted", "random"):
        rows = where(vertices, estimator="lda", tokens=tokens)
        yield mean_of(f"vertex_accuracy_by_language_{tokens}", rows, "heldout_accuracy", SHARE)
