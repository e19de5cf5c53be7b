"""The headline numbers of probes."""

from collections.abc import Iterator

from isogloss.analyses.measures import SHARE, Label, Measure, Rows, median_of

LABELS = {
    "median_probe_auc": Label(
        "Probe AUC on the language pair's own direction, median", "probe AUC on own direction, median"
    ),
    "median_probe_one_pair_auc": Label("Probe AUC from one word pair, median", "  from one word pair"),
    "median_probe_random_auc": Label("Probe AUC from random tokens, median", "  from random tokens"),
}


def measures(probes: Rows) -> Iterator[Measure]:
    own = [row for row in probes if row["contrast"] == row["concept"]]
    for column in ("auc", "one_pair_auc", "random_auc"):
        yield median_of(f"median_probe_{column}", own, column, SHARE)
