"""Cosines between concepts: plain and cross-fitted, for the real rows and under the null models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask, unit
from isogloss.geometry.directions import cosine_matrix


@dataclass(frozen=True)
class IndexedPairs:
    """One concept's word pairs, as indices into the tokens and meanings of all concepts."""

    source: Ints
    target: Ints
    meanings: Ints
    training: Mask
    unseen: Mask  # held out, with neither token in any concept's training pairs


def crossfit_cosines(training: Floats, held_out: Floats) -> Floats:
    """Return the symmetrised cosines between training and held-out directions, both (concepts, rank).

    A concept whose direction is zero in either fold gets NaN.
    """
    products = unit(training) @ unit(held_out).T
    lacking = ~(training.any(axis=1) & held_out.any(axis=1))
    return np.where(np.logical_or.outer(lacking, lacking), np.nan, (products + products.T) / 2)


def fold_sums(rows: Floats, concepts: Sequence[IndexedPairs], weights: Floats) -> Floats:
    """Sum the differences over all, training and unseen pairs, as (draws, 3, concepts, width).

    `rows` is (tokens, width), and `weights` is (draws, meanings).
    """
    sums = np.empty((len(weights), 3, len(concepts), rows.shape[1]))
    for place, pairs in enumerate(concepts):
        folds = np.stack([np.ones_like(pairs.training), pairs.training, pairs.unseen])
        shares = (weights[:, None, pairs.meanings] * folds).reshape(-1, len(pairs.meanings))
        differences = rows[pairs.target]
        differences -= rows[pairs.source]
        sums[:, :, place] = (shares.astype(rows.dtype) @ differences).reshape(len(weights), 3, -1)
    return sums


def whitening_scales(transform: Floats) -> Floats:
    """Return 1 / √λ for each eigenvalue λ of Σ that the whitening kept."""
    scales: Floats = np.sqrt(np.linalg.eigvalsh(transform.T @ transform).clip(min=0))
    return scales


def rotated_cosines(
    directions: Floats, scales: Floats, rng: np.random.Generator, dependent: bool = False
) -> Floats:
    """Return the cosines of `directions` (n, width) in a metric with Σ's eigenvalues and random eigenvectors.

    Rotating the span of the directions at random is equivalent, and avoids a (width, width) rotation. Set
    `dependent` if the directions may be linearly dependent. QR's axes would then depend on rounding errors,
    and a seed would not fix the draw.
    """
    coordinates = np.asarray(np.linalg.qr(directions.T, mode="r"))
    if dependent:
        _, lengths, axes = np.linalg.svd(coordinates, full_matrices=False)
        coordinates = axes.T * lengths @ axes if len(axes) == len(directions) else directions.T
    frame, triangle = np.linalg.qr(rng.normal(size=(directions.shape[1], len(coordinates))))
    turned = (frame * np.sign(np.diag(triangle)) @ coordinates).T
    return cosine_matrix(turned[:, : len(scales)] * scales)


def overlap_matrices(sums: Floats, transform: Floats) -> dict[str, Floats]:
    """Return the cosines (concepts, concepts) under each metric, from one draw of `fold_sums`."""
    everything, training, held_out = (sums.reshape(-1, sums.shape[2]) @ transform).reshape(
        3, sums.shape[1], -1
    )
    return {
        "causal": cosine_matrix(everything),
        "euclidean": cosine_matrix(sums[0]),
        "crossfit": crossfit_cosines(training, held_out),
    }
