"""Predicts which languages a steering vector moves, from the inner products of the languages' means.

A bystander is a language that is neither the source nor the target of the steering vector.
"""

from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats
from isogloss.geometry.resampling import correlation

_NO_LENGTH = 1e-12


@dataclass(frozen=True)
class RankAgreement:
    rho: float  # Spearman's
    # 1 if both rankings put the same bystander first; 1/k if it is one of k tied predictions.
    top_right: float
    n: int


def predicted_moves(products: Floats, source: int, target: int) -> Floats | None:
    """Return ⟨ḡ, m(language)⟩ for each language, with ḡ the unit vector along m(target) − m(source).

    `products` (languages, languages) holds the cross-fitted ⟨m(a), m(b)⟩. For two languages that are
    indistinguishable, these can give a squared length of 0 or less, and the result is then None.
    """
    along: Floats = products[target] - products[source]
    squared_length = float(along[target] - along[source])
    return along / squared_length**0.5 if squared_length > _NO_LENGTH else None


def _ranks(values: Floats) -> Floats:
    """Return the ranks, up to a shift and a scale. Tied values share their mean rank."""
    ranks: Floats = np.sign(values[:, None] - values).sum(axis=1)
    return ranks


def rank_agreement(predicted: Floats, measured: Floats) -> RankAgreement | None:
    """Compare the predicted and measured rankings of the bystanders, both (bystanders,).

    Return None if there are fewer than three, or if either set of values is constant.
    """
    rho = correlation(_ranks(predicted), _ranks(measured))
    if rho is None:
        return None
    first = predicted == predicted.max()
    return RankAgreement(rho, float(first[measured.argmax()] / first.sum()), len(measured))
