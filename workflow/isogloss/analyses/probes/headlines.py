"""The headline numbers of probes."""

from collections.abc import Iterator

from isogloss.analyses.measures import SHARE, Measure, Rows, median_of

PRINTED = {
    "median_probe_auc": "probe AUC on own direction, median",
}


def measures(probes: Rows) -> Iterator[Measure]:
    yield median_of(
        "median_probe_auc", [row for row in probes if row["contrast"] == row["concept"]], "auc", SHARE
    )
