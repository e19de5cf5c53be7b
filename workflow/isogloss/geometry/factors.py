"""A multiple regression over pairs of languages, with a test of each factor given the others.

Pairs that share a language are not independent, so the test permutes whole languages. It permutes the
factor's residual after regression on the other factors. This is the double semi-partialling of Dekker,
Krackhardt and Snijders (2007).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, unit

_NOTHING = 1e-7  # a standard deviation below this counts as zero


def shared_depths(lineages: Sequence[Sequence[str]]) -> Floats:
    """Return how many levels of the family tree each two languages share, as (languages, languages)."""
    groups = [{tuple(line[: depth + 1]) for depth in range(len(line))} for line in lineages]
    return np.array([[len(a & b) for b in groups] for a in groups], dtype=np.float64)


def of_pairs(matrices: Floats) -> Floats:
    """Take the entries above the diagonal, from (..., languages, languages) to (..., pairs)."""
    one, other = np.triu_indices(matrices.shape[-1], 1)
    return matrices[..., one, other]


def varies(matrix: Floats) -> bool:
    return bool(of_pairs(matrix).std() > _NOTHING)


def _standardised(matrix: Floats) -> Floats:
    pairs = of_pairs(matrix)
    return (pairs - pairs.mean()) / pairs.std() if varies(matrix) else np.zeros_like(pairs)


@dataclass(frozen=True)
class Factor:
    """One factor of the regression, with the other factors held fixed."""

    own: Floats  # (pairs,): the standardised factor's residual after regression on the others
    others: Floats  # (pairs, n): an orthonormal basis of the other factors and the constant

    @classmethod
    def beside(cls, matrix: Floats, others: Sequence[Floats]) -> "Factor":
        pairs = _standardised(matrix)
        columns = np.column_stack([np.ones_like(pairs), *map(_standardised, others)])
        axes, sizes, _ = np.linalg.svd(columns, full_matrices=False)
        basis = axes[:, sizes > _NOTHING * sizes[0]]
        return cls(pairs - basis @ (pairs @ basis), basis)

    @property
    def is_distinct(self) -> bool:
        return bool(self.own.std() > _NOTHING)

    def _rest(self, pairs: Floats) -> Floats:
        return pairs - pairs @ self.others @ self.others.T

    def coefficient(self, cosines: Floats) -> float:
        """Return this factor's standardised coefficient in the full regression."""
        return float(_standardised(cosines) @ self.own / (self.own @ self.own))

    def strength(self, cosines: Floats) -> Floats:
        """Return the absolute partial correlation with `cosines` (..., languages, languages)."""
        return np.abs(unit(self._rest(of_pairs(cosines))) @ unit(self.own))

    def permuted(self, cosines: Floats, orders: Ints) -> Floats:
        """Return `strength` after permuting the languages of this factor's residual by each of `orders`."""
        one, other = np.triu_indices(len(cosines), 1)
        square, rest = np.zeros(cosines.shape), unit(self._rest(of_pairs(cosines)))
        square[one, other] = square[other, one] = self.own
        return np.abs([unit(self._rest(square[order[one], order[other]])) @ rest for order in orders])
