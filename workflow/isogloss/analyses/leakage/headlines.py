"""The headline numbers of leakage."""

from collections.abc import Iterator

from isogloss.analyses.measures import COSINE, Measure, Rows, median_of, strongest

PRINTED = {
    "median_bystander_r": "bystanders against prediction, r (no control)",
}


def measures(leakage_fit: Rows) -> Iterator[Measure]:
    yield median_of("median_bystander_r", strongest(leakage_fit), "r_bystanders", COSINE)
