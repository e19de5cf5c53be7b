"""Turns the results of statistical tests into rows."""

from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from isogloss.concepts import NEEDS_ALL_PAIRS, OK, TOO_FEW_LANGUAGES
from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.resampling import rearrangements
from isogloss.geometry.significance import benjamini_hochberg, beyond_shuffles
from isogloss.geometry.similarity import Agreement
from isogloss.seeds import generator
from isogloss.step import Step

AGREEMENT_COLUMNS = ("status", "n_languages", "n", "r", "p", "q")
# These tests permute the languages, so they need every language pair to have been measured.
UNTESTED = {"status": NEEDS_ALL_PAIRS, "n_languages": 0, "n": 0, "r": None, "p": None}


def cells(kind: Any, result: Any) -> dict[str, Any]:
    """Return the fields of `result`, a dataclass of type `kind`, or empty cells if it is None."""
    return dict.fromkeys(field.name for field in fields(kind)) if result is None else asdict(result)


def with_q(rows: Iterable[Any], p: str = "p", q: str = "q") -> list[dict[str, Any]]:
    """Return the rows of one family of tests, with the column `p` corrected for their number as `q`."""
    listed = list(rows)
    corrected = benjamini_hochberg([row[p] for row in listed])
    return [{**row, q: value} for row, value in zip(listed, corrected, strict=True)]


def language_orders(step: Step, count: int) -> Ints:
    rng = generator(step.settings["seed"], "language orders")
    return rearrangements(np.arange(count), step.settings["resamples"], rng)


def also_beyond_shuffles(
    result: Agreement, cosines: Floats, shuffled: Floats, predicted: Floats
) -> Agreement:
    """Return the result with the larger of its own p and the p against shuffled rows, if there are any.

    Languages that share many tokens share their noise too, and a test that only permutes languages would
    mistake that for an effect.
    """
    if result.p is None or not len(shuffled):
        return result
    return replace(result, p=max(result.p, beyond_shuffles(cosines, shuffled, predicted)))


def agreement_cells(result: Agreement, n_languages: int) -> dict[str, Any]:
    return {
        "status": TOO_FEW_LANGUAGES if result.r is None else OK,
        "n_languages": n_languages,
        **asdict(result),
    }
