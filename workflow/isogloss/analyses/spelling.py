"""Turns the comparisons with enciphered text into verdicts, corrected for their number."""

from collections.abc import Mapping
from typing import Any

from scipy import special

from isogloss.analyses.inference import with_q
from isogloss.analyses.placebos import WHOLE_WORDS
from isogloss.geometry.resampling import LEVEL


def _p(row: Mapping[str, str]) -> float | None:
    return float(special.stdtr(float(row["df"]), -float(row["t"]))) if row["t"] else None


def _passes(q: float | None) -> bool:
    return q is not None and q < LEVEL


def beyond_spelling(measured: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, Any]]:
    """Add `p`, `q` and `beyond_spelling` (1 or 0) to the row of each language or language pair."""
    rows = with_q({**row, "p": _p(row)} for row in measured.values())
    return {
        name: row | {"beyond_spelling": int(row["status"] == WHOLE_WORDS or _passes(row["q"]))}
        for name, row in zip(measured, rows, strict=True)
    }
