"""The headline numbers of separability."""

from collections.abc import Iterator

from isogloss.analyses.measures import Measure, Rows, single, where

PRINTED = {
    "overlap_causal": "|cos|, no shared language: causal",
    "overlap_euclidean": "  Euclidean",
    "overlap_crossfit": "  cross-fitted",
    "overlap_crossfit_shuffled": "  cross-fitted, shuffled rows",
}


def measures(overlap: Rows) -> Iterator[Measure]:
    for metric in ("causal", "euclidean", "crossfit"):
        rows = where(overlap, kinship="disjoint", metric=metric)
        yield single(f"overlap_{metric}", rows, "value")
        yield single(f"overlap_{metric}_shuffled", rows, "shuffled")
