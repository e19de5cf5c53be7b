"""The headline numbers of generation."""

from collections.abc import Iterator
from statistics import fmean

from isogloss.analyses.generation.continuations import METHODS
from isogloss.analyses.measures import SHARE, Measure, Rows, mean_of, where

PRINTED = {
    "generation_none": "text in the target language: no push",
    "generation_final": "  the paper's push",
    "generation_residual": "  difference of means",
}


def measures(generation: Rows) -> Iterator[Measure]:
    for method in METHODS:
        best = where(generation, method=method, best="true")
        # There are few pushes, and they share their prompts. So the interval is the mean of theirs.
        low, high = ([float(row[end]) for row in best] for end in ("low", "high"))
        share = mean_of(f"generation_{method}", best, "target_share", SHARE)
        yield share._replace(interval=(fmean(low), fmean(high))) if best else share
