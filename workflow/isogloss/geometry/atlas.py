"""Cosines between languages, cross-fitted over two halves of the vocabulary.

Two languages that share a token share its unembedding row, so their means are alike even on random weights.
One language's first half and the other's second half have no token in common, which removes that bias.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask, unit


def centred(halves: Floats) -> Floats:
    """Subtract the mean over languages from each half of `halves` (languages, 2, rank)."""
    centre: Floats = halves.mean(axis=0, dtype=np.float64)
    return halves - centre


def crossfit_products(halves: Floats) -> Floats:
    """Return (a₁·b₂ + a₂·b₁) / 2 for all languages a and b, from `halves` (languages, 2, rank)."""
    one_way: Floats = halves[:, 0] @ halves[:, 1].T
    return (one_way + one_way.T) / 2


def crossfit_cosines(halves: Floats) -> Floats:
    """Return the cross-fitted cosines (languages, languages) of the centred `halves` (languages, 2, rank).

    The diagonal holds the cosine between each language's own two halves.
    """
    return crossfit_products(unit(centred(halves)))


def root_products(ids: Sequence[Ints], counts: Sequence[Ints], in_second: Sequence[Mask]) -> Floats:
    """Return Σ √(count_a · count_b) over the tokens of each half, as (2, languages, languages)."""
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
    """Return the cosines between the languages' √count vectors, from the output of `root_products`.

    This is the token-count baseline, which uses no model weights.
    """
    whole = products.sum(axis=0)
    lengths = np.sqrt(np.diag(whole))
    cosines: Floats = whole / np.outer(lengths, lengths)
    return cosines


def noise_cosines(
    weight_products: Floats, rank: int, count: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Yield what `crossfit_cosines` would give on `count` random unembeddings, with the same tokens.

    `weight_products` is Σ w_a(y) w_b(y) over each half, (2, languages, languages). If the rows are standard
    normal, the languages' means are normal with that covariance, so the means are drawn directly. Shuffling
    the real rows gives the same covariance.
    """
    variances, axes = np.linalg.eigh(weight_products)
    roots = axes * np.sqrt(variances.clip(min=0))[:, None] @ axes.swapaxes(1, 2)
    for _ in range(count):
        yield crossfit_cosines((roots @ rng.standard_normal((*variances.shape, rank))).swapaxes(0, 1))


def neighbours(cosines: Floats) -> Ints:
    """Return the indices of each language's neighbours, nearest first, as (languages, languages − 1)."""
    others = cosines - np.diag(np.full(len(cosines), np.inf))
    return np.argsort(-others, axis=1, kind="stable")[:, :-1]


def own_half_is_nearest(cosines: Floats) -> Mask:
    nearest: Mask = np.diag(cosines) > np.take_along_axis(cosines, neighbours(cosines)[:, :1], axis=1)[:, 0]
    return nearest


def distances(cosines: Floats) -> Floats:
    return (1 - cosines) * (1 - np.eye(len(cosines)))
