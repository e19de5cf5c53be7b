"""Which languages a push would move, from the inner products of the languages' means."""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats
from isogloss.geometry.resampling import correlation

_NO_LENGTH = 1e-12


@dataclass(frozen=True)
class RankAgreement:
    rho: float  # Spearman's
    top_right: float  # 1 where both rank the same bystander first; the chance of that, where several tie
    n: int


def predicted_moves(products: Floats, source: int, target: int) -> Floats | None:
    """⟨ḡ, m(language)⟩ for each language, with ḡ the unit vector along m(target) − m(source).

    None where the two cannot be told apart: cross-fitted products may then give a squared length below 0.
    """
    along: Floats = products[target] - products[source]
    squared_length = float(along[target] - along[source])
    return along / squared_length**0.5 if squared_length > _NO_LENGTH else None


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    ranks: Floats = np.sign(values[:, None] - values).sum(axis=1)
    return ranks


def rank_agreement(predicted: Floats, measured: Floats) -> RankAgreement | None:
    """None with under three bystanders, or a side that does not vary."""
    rho = correlation(_ranks(predicted), _ranks(measured))
    if rho is None:
        return None
    first = predicted == predicted.max()
    return RankAgreement(rho, float(first[measured.argmax()] / first.sum()), len(measured))
