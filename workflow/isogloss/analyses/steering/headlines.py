"""The headline numbers of steering."""

from collections.abc import Iterator

from isogloss.analyses.measures import Measure, Rows, over, strongest

PRINTED = {
    "median_log_odds_shift": "log-odds shift at top α, median",
}


def measures(steering: Rows) -> Iterator[Measure]:
    yield over("median_log_odds_shift", strongest(steering), "log_odds_shift")
