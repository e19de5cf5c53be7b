"""The headline numbers of monitors. Where a study has several, each is the mean over them."""

from collections.abc import Iterator
from statistics import fmean

from isogloss.analyses.measures import OUT_OF, SHARE, Label, Measure, Rows, count_of, mean_of
from isogloss.analyses.monitors.names import NOTHING, TRAINED_IN

LABELS = {
    "monitor_training_accuracy": Label(
        "Monitors' balanced accuracy in their training language", "monitors' balanced accuracy where trained"
    ),
    "monitor_accuracy": Label(
        "Monitors' balanced accuracy in the other languages", "  in the other languages"
    ),
    "monitor_corrected_accuracy": Label(
        "Monitors' balanced accuracy with each language's own threshold",
        "  with each language's own threshold",
    ),
    "monitor_forecast_accuracy": Label(
        "Monitors' forecast balanced accuracy in the languages without labels",
        "  forecast, in those without labels",
    ),
    "monitor_forecast_error": Label(
        "Error in the forecast of a language's balanced accuracy", "  error of its forecast, for a language"
    ),
    "monitor_languages": Label("Languages in which every monitor holds", form=OUT_OF),
}


def _by_language(values: list[tuple[str, float]]) -> Rows:
    codes = dict.fromkeys(code for code, _ in values)
    return [{"language": code, "value": str(fmean(v for own, v in values if own == code))} for code in codes]


def measures(monitor_languages: Rows) -> Iterator[Measure]:
    measured = [row for row in monitor_languages if row["balanced_accuracy"]]
    trained = [float(row["balanced_accuracy"]) for row in measured if row["forecast"] == TRAINED_IN]
    others = [row for row in measured if row["forecast"] != TRAINED_IN]
    yield Measure("monitor_training_accuracy", fmean(trained) if trained else None, len(trained))
    unlabelled = [row for row in monitor_languages if not row["balanced_accuracy"]]
    for name, rows, column in (
        ("accuracy", others, "balanced_accuracy"),
        ("corrected_accuracy", others, "corrected_balanced_accuracy"),
        ("forecast_accuracy", unlabelled, "forecast_balanced_accuracy"),
    ):
        values = [(row["language"], float(row[column])) for row in rows if row[column]]
        yield mean_of(f"monitor_{name}", _by_language(values), "value", SHARE)
    errors = [
        (row["language"], abs(float(row["forecast_balanced_accuracy"]) - float(row["balanced_accuracy"])))
        for row in others
        if row["forecast_balanced_accuracy"]
    ]
    yield mean_of("monitor_forecast_error", _by_language(errors), "value", SHARE)
    holds = _by_language([(row["language"], float(row["fails"] == NOTHING)) for row in others])
    yield count_of("monitor_languages", holds, lambda row: float(row["value"]) == 1)
