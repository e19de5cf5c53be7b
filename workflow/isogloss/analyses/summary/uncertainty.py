"""The interval of a headline number, and the difference between two models' numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isogloss.analyses.measures import Measure, Sample
from isogloss.geometry.arrays import Mask
from isogloss.geometry.jackknife import jackknife

Unit = tuple[str, ...]


class Difference(NamedTuple):
    n: int
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


def _involves(units: Sequence[Unit]) -> Mask:
    languages = ["_".join(unit).split("_") for unit in units]
    codes = sorted({code for own in languages for code in own})
    return np.array([[code in own for code in codes] for own in languages], dtype=bool)


class _Statistic:
    """Computes a sample's statistic over those of `units` that a mask keeps."""

    def __init__(self, sample: Sample, units: Sequence[Unit]) -> None:
        self._sample, self._values = sample, np.array([sample.units[unit] for unit in units])

    def __call__(self, kept: Mask) -> float | None:
        value = self._sample.statistic(self._values[kept])
        return None if value is None else float(value) * (len(kept) if self._sample.counted else 1)


def interval(measure: Measure) -> tuple[float | None, float | None]:
    if measure.interval or measure.sample is None or measure.value is None:
        return measure.interval or (measure.value, measure.value)
    units, (least, most) = list(measure.sample.units), measure.sample.bounds
    spread = jackknife(_Statistic(measure.sample, units), _involves(units))
    if spread is None:
        return None, None
    return max(measure.value - spread.reach, least), min(measure.value + spread.reach, most)


def difference(a: Sample, b: Sample) -> Difference:
    """Return `a` less `b` over the units that both have. Its interval leaves out one language at a time."""
    shared = [unit for unit in a.units if unit in b.units]
    statistics = _Statistic(a, shared), _Statistic(b, shared)

    def gap(kept: Mask) -> float | None:
        one, other = (statistic(kept) for statistic in statistics)
        return None if one is None or other is None else one - other

    if not shared or (value := gap(np.ones(len(shared), dtype=bool))) is None:
        return Difference(len(shared))
    if (spread := jackknife(gap, _involves(shared))) is None:
        return Difference(len(shared), value)
    return Difference(len(shared), value, value - spread.reach, value + spread.reach, spread.p(value))
