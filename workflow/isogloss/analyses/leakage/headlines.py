"""The headline numbers of leakage."""

from collections.abc import Iterator

from isogloss.analyses.measures import Measure, Rows, over, strongest

PRINTED = {
    "median_bystander_r": "bystanders against prediction, r (no control)",
}


def measures(leakage_fit: Rows) -> Iterator[Measure]:
    yield over("median_bystander_r", strongest(leakage_fit), "r_bystanders")
