"""The headline numbers of generation."""

from collections.abc import Iterator
from statistics import fmean

from isogloss.analyses.generation.continuations import METHODS
from isogloss.analyses.measures import Measure, Rows, over, where

PRINTED = {
    "generation_none": "text in the target language: no push",
    "generation_final": "  the paper's push",
    "generation_residual": "  difference of means",
}


def measures(generation: Rows) -> Iterator[Measure]:
    for method in METHODS:
        best = where(generation, method=method, best="true")
        yield over(f"generation_{method}", best, "target_share", fmean)
