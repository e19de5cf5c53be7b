"""The simplex of a family's languages."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from isogloss.geometry.arrays import Floats, unit


@dataclass(frozen=True)
class Simplex:
    edges: list[tuple[int, int]]
    lengths: Floats
    family_cosines: Floats  # of each edge, from its first vertex to its second, with the family's ℓ
    volume: float  # length, area or volume, by the number of vertices


def measure_simplex(vertices: Floats, family: Floats) -> Simplex:
    """Measure the simplex of two or more `vertices` (languages, rank) against the `family` vector (rank,)."""
    edges = list(combinations(range(len(vertices)), 2))
    vectors = np.stack([vertices[end] - vertices[start] for start, end in edges])
    spanning = vertices[1:] - vertices[0]
    volume = math.sqrt(max(np.linalg.det(spanning @ spanning.T), 0)) / math.factorial(len(spanning))
    return Simplex(edges, np.linalg.norm(vectors, axis=1), unit(vectors) @ unit(family), volume)


def orthonormal_axes(*vectors: Floats) -> Floats:
    """Apply Gram-Schmidt: axis i is the part of vector i that is orthogonal to the earlier vectors."""
    axes, triangle = np.linalg.qr(np.stack(vectors, axis=1))
    signed: Floats = (axes * np.where(np.diag(triangle) < 0, -1, 1)).T
    return signed


def principal_axes(vertices: Floats, count: int) -> Floats:
    """Return the vertices' first principal axes (count, rank), each pointing at its farthest vertex."""
    scores, _, axes = np.linalg.svd(vertices - vertices.mean(axis=0), full_matrices=False)
    farthest = scores[np.abs(scores).argmax(axis=0), np.arange(scores.shape[1])]
    signed: Floats = (axes * np.sign(farthest)[:, None])[:count]
    return signed
