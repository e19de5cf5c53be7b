"""How much a statistic would vary with another sample of languages.

Language pairs that share a language are not independent, so each language is left out in turn, together with
every pair that includes it. This jackknife tends to overestimate the variance (Efron and Stein 1981).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from isogloss.geometry.arrays import Mask
from isogloss.geometry.resampling import LEVEL

_NO_SPREAD = 1e-12


@dataclass(frozen=True)
class Spread:
    error: float  # standard error
    n_languages: int

    @property
    def reach(self) -> float:
        """Half the width of a 95% interval, by Student's t."""
        return self.error * float(special.stdtrit(self.n_languages - 1, 1 - LEVEL / 2))

    def p(self, estimate: float) -> float:
        """Return the two-sided p against 0. If the standard error is 0, use a sign test over languages."""
        if self.error < _NO_SPREAD:
            return 1.0 if abs(estimate) < _NO_SPREAD else 2.0 ** (1 - self.n_languages)
        return float(2 * special.stdtr(self.n_languages - 1, -abs(estimate) / self.error))


def jackknife(statistic: Callable[[Mask], float | None], involves: Mask) -> Spread | None:
    """Return the standard error √((n − 1) · variance) of the statistic over n leave-one-language-out samples.

    A unit is one observation, such as a language pair. `involves` (units, languages) marks each unit's
    languages, and `statistic` takes a mask of the units to keep. A language that is in every unit is treated
    as fixed, and languages that are in exactly the same units count as one. Return None if n is less than 2.
    """
    distinct = {own.tobytes(): own for own in involves.T}.values()
    found = (statistic(~own) for own in distinct if own.any() and not own.all())
    values = np.array([value for value in found if value is not None])
    if len(values) < 2:
        return None
    return Spread(float(np.sqrt((len(values) - 1) * values.var())), len(values))
