"""Building blocks for an analysis's headline numbers, which are the few that summarise a model's tables."""

import math
from collections.abc import Callable, Iterable
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from isogloss.concepts import is_contrast
from isogloss.geometry.arrays import Floats

Rows = list[dict[str, str]]
Range = tuple[float, float]
ANY, POSITIVE, SHARE, COSINE = (-math.inf, math.inf), (0, math.inf), (0, 1), (-1, 1)
_NAMING = ("concept", "concept_a", "concept_b", "source", "target", "language")


DECIMAL, WHOLE, OUT_OF = "decimal", "whole", "out of"  # how a number is written: 0.250, 7, or 7 of 28


class Label(NamedTuple):
    """What a headline number is called."""

    text: str  # in the report and in a paper's tables
    printed: str = ""  # in the table at the end of a run, which omits numbers without this label
    form: str = DECIMAL


class Sample(NamedTuple):
    """The units that a number summarises, for intervals and tests: languages, language pairs or two pairs."""

    units: dict[tuple[str, ...], list[float]]  # keyed by the concepts and languages that each involves
    statistic: Callable[[Floats], float | None]  # of (units, values)
    bounds: Range
    # The statistic is a share, and the headline is that share times the number of units.
    counted: bool = False
    stands_in: bool = False  # the sample only estimates the number's variability, and does not give its value


class Measure(NamedTuple):
    name: str
    value: float | None
    n: int  # how many units it summarises
    sample: Sample | None = None
    interval: Range | None = None  # overrides the sample's; with neither, the value has no interval


def units(rows: Rows, *columns: str) -> dict[tuple[str, ...], list[float]]:
    """Return these columns' values in each row that has them all, by the row's contrasts or languages."""
    return {
        tuple(row[name] for name in _NAMING if name in row): [float(row[column]) for column in columns]
        for row in rows
        if all(row[column] for column in columns)
    }


def _over(name: str, sample: Sample, exact: Callable[[Iterable[float]], float]) -> Measure:
    values = [value for (value,) in sample.units.values()]
    return Measure(name, exact(values) if values else None, len(values), sample)


def median_of(name: str, rows: Rows, column: str, bounds: Range) -> Measure:
    return _over(name, Sample(units(rows, column), np.median, bounds), median)


def mean_of(name: str, rows: Rows, column: str, bounds: Range) -> Measure:
    return _over(name, Sample(units(rows, column), np.mean, bounds), fmean)


def count_of(name: str, rows: Rows, passes: Callable[[dict[str, str]], bool]) -> Measure:
    """Return how many of the rows pass, as a measure out of all the rows."""
    passed = units([row | {"passed": str(int(passes(row)))} for row in rows], "passed")
    sample = Sample(passed, np.mean, (0, len(rows)), counted=True)
    return Measure(name, sum(map(passes, rows)), len(rows), sample)


def single(name: str, rows: Rows, column: str, count: str = "n", sample: Sample | None = None) -> Measure:
    """Return the measure in one cell, which is `column` of the first row. Its `n` comes from `count`."""
    if not (rows and rows[0][column]):
        return Measure(name, None, 0)
    return Measure(name, float(rows[0][column]), int(rows[0][count]), sample)


def where(rows: Rows, **wanted: str) -> Rows:
    return [row for row in rows if wanted.items() <= row.items()]


def strongest(rows: Rows) -> Rows:
    """Return the rows of contrasts at the largest α."""
    pushes = [row for row in rows if is_contrast(row["concept"])]
    return where(pushes, alpha=max((row["alpha"] for row in pushes), key=float, default=""))
