"""The headline numbers of hierarchy."""

from collections.abc import Iterator
from statistics import fmean

from isogloss.analyses.measures import SHARE, Measure, Rows, Sample, mean_of, single, units, where

PRINTED = {
    "vertex_accuracy_by_language_real": "held-out tokens at own vertex, mean by language",
    "vertex_accuracy_by_language_permuted": "  permuted labels",
    "vertex_accuracy_by_language_random": "  random tokens",
    "family_p": "families, p",
    "family_distinct_p": "  without words that languages share",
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
    for kind in ("", "distinct_"):
        gap = single(f"family_{kind}gap", families, f"{kind}gap", f"{kind}n_languages")
        if gap.n:
            low, high = (float(families[0][f"{kind}gap_{end}"]) for end in ("low", "high"))
            gap = gap._replace(interval=(low, high))
        yield gap
        for column in (f"{kind}permuted_gap", f"{kind}p"):
            yield single(f"family_{column}", families, column, f"{kind}n_languages")
    # The measures above count tokens, of which one language may have most.
    for tokens in ("real", "permuted", "random"):
        rows = where(vertices, estimator="lda", tokens=tokens)
        yield mean_of(f"vertex_accuracy_by_language_{tokens}", rows, "heldout_accuracy", SHARE)
