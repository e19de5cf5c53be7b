"""Circular layouts of an unrooted tree."""

from collections.abc import Iterable, Sequence

import numpy as np

from isogloss.geometry.arrays import Floats
from isogloss.geometry.quartets import nodes_of
from isogloss.geometry.tree import Leaves


def leaf_order(sides: Iterable[Leaves], ranks: Sequence[float]) -> list[int]:
    """Return an order of the leaves in which no branches cross, with arms sorted by their mean `ranks`."""
    orders = {frozenset([leaf]): [leaf] for leaf in range(len(ranks))}
    for *arms, _ in nodes_of(sides, len(ranks)):
        ranked = sorted(arms, key=lambda arm: sum(ranks[leaf] for leaf in arm) / len(arm))
        orders[frozenset().union(*arms)] = [leaf for arm in ranked for leaf in orders[arm]]
    return [0, *orders[frozenset(range(1, len(ranks)))]]


def branch_ends(sides: Iterable[Leaves], leaves: Floats) -> dict[Leaves, Floats]:
    """Return each branch's two end points (2, 2), keyed by the leaves on its side without leaf 0.

    `leaves` (n, 2) lie on a circle in `leaf_order`. Each inner node is placed at a weighted mean of its
    neighbours, so no branches cross (Tutte 1963). A branch's weight is the number of leaves on its smaller
    side, which keeps large groups away from the rim.
    """
    count = len(leaves)
    nodes = nodes_of(sides, count)
    names = [*(frozenset([leaf]) for leaf in range(count)), *(frozenset().union(*n[:-1]) for n in nodes)]
    places = {name: place for place, name in enumerate(names)}
    branches = {arm: (places[arm], count + n) for n, node in enumerate(nodes) for arm in node[:-1]}
    branches[names[-1]] = (0, len(names) - 1)
    pulls = np.zeros((len(names), len(names)))
    for side, (one, other) in branches.items():
        pulls[one, other] = pulls[other, one] = min(len(side), count - len(side))
    balance = np.diag(pulls.sum(axis=1)) - pulls
    points = np.vstack([leaves, np.linalg.solve(balance[count:, count:], pulls[count:, :count] @ leaves)])
    return {side: points[list(ends)] for side, ends in branches.items()}


def equal_angles(sides: Iterable[Leaves], count: int) -> dict[Leaves, Floats]:
    """Return each branch's two end points (2, 2) in an equal-angle layout, with all branches of length 1.

    A branch is keyed by its side without leaf 0, except that leaf 0's own branch has the key {0}. Each leaf
    gets an equal sector of the circle, and a branch points to the middle of its leaves' sectors, so no
    branches cross.
    """
    sides = sorted(sides, key=len, reverse=True)
    angles = 2 * np.pi * (np.argsort(leaf_order(sides, range(count))) + 0.25) / count
    ends: dict[Leaves, Floats] = {}
    for side in (*sides, *(frozenset([leaf]) for leaf in range(count))):
        near = next((ends[other][1] for other in reversed(ends) if side < other), np.zeros(2))
        angle = angles[list(side)].mean()
        ends[side] = np.stack([near, near + np.array([np.cos(angle), np.sin(angle)])])
    return ends
