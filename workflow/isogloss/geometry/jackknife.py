"""How far a statistic would move with other languages.

Contrasts that share a language are not independent, so each language is left out in turn, with all that it
has a part in. This jackknife errs on the wide side (Efron and Stein 1981).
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
        """Two-sided, against 0. Where the languages agree exactly, it is that of a sign test over them."""
        if self.error < _NO_SPREAD:
            return 1.0 if abs(estimate) < _NO_SPREAD else 2.0 ** (1 - self.n_languages)
        return float(2 * special.stdtr(self.n_languages - 1, -abs(estimate) / self.error))


def jackknife(statistic: Callable[[Mask], float | None], involves: Mask) -> Spread | None:
    """`involves` is (units, languages), and `statistic` takes the units that are kept.

    A language that every unit has counts as fixed, and languages that are in just the same units count as
    one. None unless two can be left out.
    """
    distinct = {own.tobytes(): own for own in involves.T}.values()
    found = (statistic(~own) for own in distinct if own.any() and not own.all())
    values = np.array([value for value in found if value is not None])
    if len(values) < 2:
        return None
    return Spread(float(np.sqrt((len(values) - 1) * values.var())), len(values))
