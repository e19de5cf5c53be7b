"""Numbers with their bootstrap draws. Each array holds the estimate first, and then its draws."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from isogloss.geometry.arrays import Floats
from isogloss.geometry.resampling import LEVEL
from isogloss.seeds import generator

Drawn = dict[str, Floats]  # by column. A number that was not measured is absent


class Weights:
    """A Bayesian bootstrap over groups.

    A group has one weight in all languages, so comparisons are paired.
    """

    def __init__(self, seed: int, count: int) -> None:
        @cache
        def of_group(kind: str, group: str) -> Floats:
            drawn = generator(seed, "monitor weights", kind, group).standard_exponential(count)
            return np.append(1, drawn).astype(np.float32)

        self._of_group = of_group

    def of(self, kind: str, groups: Iterable[str]) -> Floats:
        """Return (1 + draws, sentences). Sentences of another `kind` are drawn independently."""
        return np.array([self._of_group(kind, group) for group in groups], dtype=np.float64).T


def mean_over(several: Iterable[Drawn]) -> Drawn:
    """Return the mean of each number, over those that have it."""
    gathered: dict[str, list[Floats]] = {}
    for drawn in several:
        for name, values in drawn.items():
            gathered.setdefault(name, []).append(values)
    return {name: np.mean(each, axis=0) for name, each in gathered.items()}


def interval(values: Floats) -> tuple[float, float, float]:
    """Return the estimate, and the middle 95% of the draws widened to hold it."""
    low, high = np.quantile(values[1:], [LEVEL / 2, 1 - LEVEL / 2])
    return float(values[0]), float(min(low, values[0])), float(max(high, values[0]))


def with_intervals(*names: str) -> list[str]:
    return [name + suffix for name in names for suffix in ("", "_low", "_high")]


def cells(drawn: Mapping[str, Floats]) -> dict[str, float]:
    return {
        column: value
        for name, values in drawn.items()
        for column, value in zip(with_intervals(name), interval(values), strict=True)
    }
