"""Summarises `leakage` for each steering vector: whether it leaks, and how well its shifts were predicted."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy import special

from isogloss.analyses.leakage.roles import BYSTANDER, LUCK, PLACEBO, TARGET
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
    *("random_shift", "placebo_shift", "leaks", "leaks_to"),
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


def _by_chance(random: Mapping[str, str], bystanders: int) -> float:
    """Return the shift that random vectors exceed for this language with probability LUCK / bystanders.

    That is a Bonferroni correction. Each language has its own threshold, because a language with few tokens
    has a long mean vector, which any steering moves far.
    """
    return float(random["shift_sd"]) * float(
        special.stdtrit(int(random["n_directions"]), 1 - LUCK / bystanders)
    )


def leaks(pushes: list[Rows], random: Rows) -> Iterator[Row]:
    """Yield each language pair's verdict at the largest α. `random` is the table `leakage_random`."""
    strongest = max((push[0]["alpha"] for push in pushes), default=0)
    randomly = {(row["source"], row["language"]): row for row in random}
    for push in pushes:
        named = {name: push[0][name] for name in PUSH}
        aside = {row["language"]: row["shift"] for row in push if row["role"] == BYSTANDER}
        if not (aside and is_contrast(named["concept"]) and named["alpha"] == strongest > 0):
            continue
        bars = {code: _by_chance(randomly[named["source"], code], len(aside)) for code in aside}
        # Steering away from one script raises all others, placebos too, and chance adds to that.
        placebo = max((row["shift"] for row in push if row["role"] == PLACEBO), default=None)
        leaking = [code for code, shift in aside.items() if shift > max(placebo or 0, 0) + bars[code]]
        top = max(aside, key=aside.__getitem__)
        yield {
            **named,
            "target_shift": next((row["shift"] for row in push if row["role"] == TARGET), None),
            "top_bystander": top,
            "top_bystander_shift": aside[top],
            "random_shift": bars[top],
            "placebo_shift": placebo,
            "leaks": int(bool(leaking)),
            "leaks_to": " ".join(sorted(leaking, key=lambda code: -aside[code])),
        }
