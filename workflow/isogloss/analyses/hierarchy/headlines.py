"""The headline numbers of hierarchy."""

from collections.abc import Iterator
from statistics import fmean

from isogloss.analyses.measures import SHARE, Label, Measure, Rows, Sample, mean_of, single, units, where

LABELS = {
    "vertex_accuracy_by_language_real": Label(
        "Tokens at their own vertex, by language", "held-out tokens at own vertex, mean by language"
    ),
    "vertex_accuracy_by_language_permuted": Label(
        "Tokens at their own vertex, by language, permuted labels", "  permuted labels"
    ),
    "vertex_accuracy_by_language_random": Label(
        "Tokens at their own vertex, by language, random tokens", "  random tokens"
    ),
    "vertex_accuracy_real": Label("Tokens at their own vertex, by token"),
    "vertex_accuracy_permuted": Label("Tokens at their own vertex, by token, permuted labels"),
    "vertex_accuracy_random": Label("Tokens at their own vertex, by token, random tokens"),
    "family_gap": Label("Family gap: cosine within less between"),
    "family_permuted_gap": Label("Family gap, permuted families, 95th percentile"),
    "family_p": Label("Families, p", "families, p"),
    "family_distinct_gap": Label("Family gap without shared words"),
    "family_distinct_permuted_gap": Label(
        "Family gap without shared words, permuted families, 95th percentile"
    ),
    "family_distinct_p": Label("Families without shared words, p", "  without words that languages share"),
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
