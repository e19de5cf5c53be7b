"""The headline numbers of steering."""

from collections.abc import Iterator

from isogloss.analyses.measures import ANY, Label, Measure, Rows, median_of, strongest

LABELS = {
    "median_log_odds_shift": Label(
        "Log-odds shift at the highest α, median", "log-odds shift at top α, median"
    ),
}


def measures(steering: Rows) -> Iterator[Measure]:
    yield median_of("median_log_odds_shift", strongest(steering), "log_odds_shift", ANY)
