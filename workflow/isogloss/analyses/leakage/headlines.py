"""The headline numbers of leakage."""

from collections.abc import Iterator

from isogloss.analyses.measures import (
    ANY,
    COSINE,
    OUT_OF,
    Label,
    Measure,
    Rows,
    count_of,
    median_of,
    strongest,
)

LABELS = {
    "median_target_shift": Label(
        "Shift of the target's words, median", "shift of the target's words, median"
    ),
    "median_top_bystander_shift": Label(
        "Shift of the top bystander's words, median", "  of the top bystander's"
    ),
    "median_placebo_shift": Label("Shift of the top placebo's tokens, median", "  of the top placebo's"),
    "leaking_pushes": Label("Steering vectors that leak", "steering vectors that leak", form=OUT_OF),
    "median_bystander_r": Label("Bystanders' change in log mass against their shift, median r"),
    "median_forecast_r": Label(
        "Bystanders' shifts against their prediction, median r",
        "bystanders' shifts against their prediction, r",
    ),
}


def measures(leaks: Rows, leakage_fit: Rows) -> Iterator[Measure]:
    yield median_of("median_bystander_r", strongest(leakage_fit), "r_bystanders", COSINE)
    yield median_of("median_forecast_r", strongest(leakage_fit), "forecast_r", COSINE)
    for column in ("target_shift", "top_bystander_shift", "placebo_shift"):
        yield median_of(f"median_{column}", leaks, column, ANY)
    yield count_of("leaking_pushes", leaks, lambda row: row["leaks"] == "1")
