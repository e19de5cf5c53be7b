"""Languages compared through two halves of the vocabulary.

Two languages that share a token share its row, so their whole means are alike even on random weights. One's
first half and the other's second have no token in common.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask, unit


def centred(halves: Floats) -> Floats:
    """(languages, 2, rank), less the mean language of each half."""
    centre: Floats = halves.mean(axis=0, dtype=np.float64)
    return halves - centre


def crossfit_products(halves: Floats) -> Floats:
    """(a₁·b₂ + a₂·b₁) / 2 for each two of (languages, 2, rank)."""
    one_way: Floats = halves[:, 0] @ halves[:, 1].T
    return (one_way + one_way.T) / 2


def crossfit_cosines(halves: Floats) -> Floats:
    """Of the centred halves. The diagonal is the cosine of each language's own two."""
    return crossfit_products(unit(centred(halves)))


def root_products(ids: Sequence[Ints], counts: Sequence[Ints], in_second: Sequence[Mask]) -> Floats:
    """(2, languages, languages): Σ √(count_a · count_b) over each half's tokens."""
    products = np.zeros((2, len(ids), len(ids)))
    dense = np.zeros(1 + max((own.max(initial=0) for own in ids), default=0))
    owners = np.repeat(np.arange(len(ids)), [len(own) for own in ids])
    every, roots = np.concatenate(ids), np.sqrt(np.concatenate(counts))
    cells = np.concatenate(in_second) * len(ids) + owners
    for place, own in enumerate(ids):
        dense[own] = np.sqrt(counts[place])
        products[:, place] = np.bincount(cells, dense[every] * roots, 2 * len(ids)).reshape(2, -1)
        dense[own] = 0
    return products


def count_cosines(products: Floats) -> Floats:
    """Of the root token counts, from `root_products`. No model has a part in them."""
    whole = products.sum(axis=0)
    lengths = np.sqrt(np.diag(whole))
    cosines: Floats = whole / np.outer(lengths, lengths)
    return cosines


def noise_cosines(
    weight_products: Floats, rank: int, count: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """What `crossfit_cosines` gives on `count` random unembeddings, with the same tokens.

    `weight_products` is (2, languages, languages), Σ w_a(y) w_b(y) over each half. On normal rows the means
    are normal with just that covariance, so they are drawn without the rows. Shuffled rows have it too.
    """
    variances, axes = np.linalg.eigh(weight_products)
    roots = axes * np.sqrt(variances.clip(min=0))[:, None] @ axes.swapaxes(1, 2)
    for _ in range(count):
        yield crossfit_cosines((roots @ rng.standard_normal((*variances.shape, rank))).swapaxes(0, 1))


def neighbours(cosines: Floats) -> Ints:
    """(languages, languages − 1): the others, the nearest first."""
    others = cosines - np.diag(np.full(len(cosines), np.inf))
    return np.argsort(-others, axis=1, kind="stable")[:, :-1]


def own_half_is_nearest(cosines: Floats) -> Mask:
    nearest: Mask = np.diag(cosines) > np.take_along_axis(cosines, neighbours(cosines)[:, :1], axis=1)[:, 0]
    return nearest


def distances(cosines: Floats) -> Floats:
    return (1 - cosines) * (1 - np.eye(len(cosines)))
