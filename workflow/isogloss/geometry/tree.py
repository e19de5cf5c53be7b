"""A tree of languages by neighbour joining (Saitou and Nei 1987), with bootstrap support."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats

Leaves = frozenset[int]


@dataclass(frozen=True)
class Clade:
    leaves: Leaves
    length: float  # of the branch that separates it from the other leaves
    support: float  # the share of bootstrap trees with that branch


def neighbour_joining(distances: Floats) -> dict[Leaves, float]:
    """Return the length of each inner branch, keyed by the leaves on its side without leaf 0."""
    everything = frozenset(range(len(distances)))
    nodes, lengths = [frozenset([leaf]) for leaf in sorted(everything)], {}
    while len(nodes) > 2:
        spread = distances.sum(axis=1) / (len(nodes) - 2)
        closeness = distances - spread[:, None] - spread + np.diag(np.full(len(nodes), np.inf))
        i, j = divmod(int(closeness.argmin()), len(nodes))
        lengths[nodes[i]] = (distances[i, j] + spread[i] - spread[j]) / 2
        lengths[nodes[j]] = distances[i, j] - lengths[nodes[i]]
        rest = [place for place in range(len(nodes)) if place not in (i, j)]
        joined = (distances[i, rest] + distances[j, rest] - distances[i, j]) / 2
        distances = np.block([[distances[np.ix_(rest, rest)], joined[:, None]], [joined, np.zeros(1)]])
        nodes = [*(nodes[place] for place in rest), nodes[i] | nodes[j]]
    lengths[nodes[0]] = distances[0, 1]
    return {
        everything - side if 0 in side else side: float(length)
        for side, length in lengths.items()
        if 1 < len(side) < len(everything) - 1
    }


def supported_clades(distances: Floats, drawn: Sequence[Floats]) -> list[Clade]:
    """Return the clades of four or more languages, with their support among the `drawn` distances.

    Neighbour joining gives no root, so the tree is rooted at its longest inner branch.
    """
    everything, branches = frozenset(range(len(distances))), neighbour_joining(distances)
    seen = Counter(side for each in drawn for side in neighbour_joining(each))
    top = max(branches, key=branches.__getitem__)
    return [
        Clade(leaves, max(length, 0), seen[side] / len(drawn))
        for side, length in branches.items()
        for leaves in (side, everything - side)
        if leaves <= top or leaves <= everything - top
    ]
