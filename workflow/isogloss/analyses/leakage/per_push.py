"""Sums up the rows of `leakage` for one push: whether it leaks, and how well its shifts were foretold."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from isogloss.analyses.leakage.roles import BYSTANDER, PLACEBO, TARGET
from isogloss.concepts import is_contrast
from isogloss.geometry.arrays import Floats
from isogloss.geometry.resampling import correlation
from isogloss.storage.tables import Row

Rows = list[dict[str, Any]]
PUSH = ("concept", "source", "target", "alpha")
FIT_COLUMNS = (
    *PUSH,
    "n_languages",
    "r",
    "r_bystanders",
    "offset",
    "mean_error",
    "forecast_r",
    "forecast_error",
)
LEAK_COLUMNS = (
    *(*PUSH, "target_shift", "top_bystander", "top_bystander_shift"),
    *("random_shift", "placebo_shift", "leaks"),
)


def _columns(rows: Rows, *names: str) -> list[Floats]:
    return [np.array([row[name] for row in rows], dtype=np.float64) for name in names]


def fit(push: Rows) -> Row | None:
    if not (languages := [row for row in push if row["role"] != PLACEBO]):
        return None
    aside = [row for row in languages if row["role"] == BYSTANDER]
    fits = [correlation(*_columns(rows, "log_mass_change", "predicted")) for rows in (languages, aside)]
    # `predicted` leaves out a change that every language shares.
    errors = np.subtract(*_columns(languages, "log_mass_change", "predicted"))
    shifts, forecasts = _columns([row for row in aside if row["forecast"] is not None], "shift", "forecast")
    values = (
        *(push[0][name] for name in PUSH),
        *(len(languages), *fits, errors.mean(), np.abs(errors - errors.mean()).mean()),
        *(correlation(shifts, forecasts), np.abs(shifts - forecasts).mean() if len(shifts) else None),
    )
    return dict(zip(FIT_COLUMNS, values, strict=True))


def leaks(pushes: list[Rows], random: Rows) -> Iterator[Row]:
    """For each contrast's strongest pushes. `random` is the table `leakage_random`."""
    strongest = max((push[0]["alpha"] for push in pushes), default=0)
    highs = {(row["source"], row["language"]): float(row["shift_high"]) for row in random}
    for push in pushes:
        named = {name: push[0][name] for name in PUSH}
        aside = [row for row in push if row["role"] == BYSTANDER]
        if not (aside and is_contrast(named["concept"]) and named["alpha"] == strongest > 0):
            continue
        top = max(aside, key=lambda row: row["shift"])
        # Some bystander would pass its own bar more often, so the top one must pass the highest of them all.
        by_chance = max(highs[named["source"], row["language"]] for row in aside)
        placebo = max((row["shift"] for row in push if row["role"] == PLACEBO), default=None)
        yield {
            **named,
            "target_shift": next((row["shift"] for row in push if row["role"] == TARGET), None),
            "top_bystander": top["language"],
            "top_bystander_shift": top["shift"],
            "random_shift": by_chance,
            "placebo_shift": placebo,
            # Leaving one script raises all others, and a random push adds to that.
            "leaks": int(top["shift"] > by_chance + max(placebo or 0, 0)),
        }
