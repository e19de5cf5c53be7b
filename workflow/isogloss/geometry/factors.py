"""One regression over pairs of languages, with a test of each factor beside the others.

Pairs that share a language are not independent, so whole languages are permuted. What is permuted is the part
of a factor that the others leave: the double semi-partialling of Dekker, Krackhardt and Snijders (2007).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, unit

_NOTHING = 1e-7  # of a spread of 1


def shared_depths(lineages: Sequence[Sequence[str]]) -> Floats:
    """How many groups hold both languages, from the top-level family down."""
    groups = [{tuple(line[: depth + 1]) for depth in range(len(line))} for line in lineages]
    return np.array([[len(a & b) for b in groups] for a in groups], dtype=np.float64)


def of_pairs(matrices: Floats) -> Floats:
    """(..., languages, languages) to (..., pairs)."""
    one, other = np.triu_indices(matrices.shape[-1], 1)
    return matrices[..., one, other]


def varies(matrix: Floats) -> bool:
    return bool(of_pairs(matrix).std() > _NOTHING)


def _standardised(matrix: Floats) -> Floats:
    pairs = of_pairs(matrix)
    return (pairs - pairs.mean()) / pairs.std() if varies(matrix) else np.zeros_like(pairs)


@dataclass(frozen=True)
class Factor:
    """One of several, with the others held fixed."""

    own: Floats  # (pairs,): what the others leave of it, where it had a spread of 1
    others: Floats  # (pairs, n): an orthonormal basis of them and the constant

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
        """Standardised, as in the whole regression."""
        return float(_standardised(cosines) @ self.own / (self.own @ self.own))

    def strength(self, cosines: Floats) -> Floats:
        """The absolute partial correlation, for (..., languages, languages)."""
        return np.abs(unit(self._rest(of_pairs(cosines))) @ unit(self.own))

    def permuted(self, cosines: Floats, orders: Ints) -> Floats:
        """`strength` with the languages of this factor's own part in each of these orders."""
        one, other = np.triu_indices(len(cosines), 1)
        square, rest = np.zeros(cosines.shape), unit(self._rest(of_pairs(cosines)))
        square[one, other] = square[other, one] = self.own
        return np.abs([unit(self._rest(square[order[one], order[other]])) @ rest for order in orders])
