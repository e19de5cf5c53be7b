"""Cosines between concepts: plain and cross-fitted, for the real rows and under the null models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask, unit
from isogloss.geometry.directions import cosine_matrix


@dataclass(frozen=True)
class IndexedPairs:
    """One concept's pairs, by their places among the tokens and meanings of all concepts."""

    source: Ints
    target: Ints
    meanings: Ints
    training: Mask
    unseen: Mask  # held out, with neither token in any concept's training pairs


def crossfit_cosines(training: Floats, held_out: Floats) -> Floats:
    """Each training direction with each held-out one, symmetrised. NaN for a concept that lacks either."""
    products = unit(training) @ unit(held_out).T
    lacking = ~(training.any(axis=1) & held_out.any(axis=1))
    return np.where(np.logical_or.outer(lacking, lacking), np.nan, (products + products.T) / 2)


def fold_sums(rows: Floats, concepts: Sequence[IndexedPairs], weights: Floats) -> Floats:
    """Summed differences over all, training and unseen pairs: (draws, 3, concepts, width).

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
    """1 / √λ for each eigenvalue λ of Σ that was kept."""
    scales: Floats = np.sqrt(np.linalg.eigvalsh(transform.T @ transform).clip(min=0))
    return scales


def rotated_cosines(
    directions: Floats, scales: Floats, rng: np.random.Generator, dependent: bool = False
) -> Floats:
    """Under a metric with Σ's eigenvalues and random eigenvectors.

    Turning the directions' own span at random is the same, and needs no (width, width) rotation.
    Where some may be `dependent` on others, QR's axes follow rounding, and a seed would not fix the draw.
    """
    coordinates = np.asarray(np.linalg.qr(directions.T, mode="r"))
    if dependent:
        _, lengths, axes = np.linalg.svd(coordinates, full_matrices=False)
        coordinates = axes.T * lengths @ axes if len(axes) == len(directions) else directions.T
    frame, triangle = np.linalg.qr(rng.normal(size=(directions.shape[1], len(coordinates))))
    turned = (frame * np.sign(np.diag(triangle)) @ coordinates).T
    return cosine_matrix(turned[:, : len(scales)] * scales)


def overlap_matrices(sums: Floats, transform: Floats) -> dict[str, Floats]:
    """By metric, (concepts, concepts), from one draw of `fold_sums`."""
    everything, training, held_out = (sums.reshape(-1, sums.shape[2]) @ transform).reshape(
        3, sums.shape[1], -1
    )
    return {
        "causal": cosine_matrix(everything),
        "euclidean": cosine_matrix(sums[0]),
        "crossfit": crossfit_cosines(training, held_out),
    }
