"""The generalised quartet distance (Pompei, Loreto and Tria 2011), computed without listing the quartets.

A tree resolves four languages as ab|cd if a branch separates a and b from c and d. An *arm* of a node is the
set of leaves beyond one of its branches. Exactly one node has a and b in two different arms and c and d
together in a third, and one more node has the reverse. The quartets that two trees share can therefore be
counted from the sizes of the intersections of their arms.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.tree import Leaves

LEAST_LANGUAGES = 4


def lineage_clades(lineages: Sequence[Sequence[Hashable]]) -> set[Leaves]:
    """Return every group of two or more leaves whose lineages share a prefix."""
    groups: dict[tuple[Hashable, ...], set[int]] = {}
    for leaf, line in enumerate(lineages):
        for depth in range(len(line)):
            groups.setdefault(tuple(line[: depth + 1]), set()).add(leaf)
    return {frozenset(group) for group in groups.values() if len(group) > 1}


def without_first(sides: Iterable[Leaves], count: int) -> set[Leaves]:
    """Return each inner branch once, named by its side without leaf 0, as in `neighbour_joining`."""
    everything = frozenset(range(count))
    return {everything - side if 0 in side else side for side in sides if 1 < len(side) < count - 1}


def nodes_of(sides: Iterable[Leaves], count: int) -> list[list[Leaves]]:
    """Return the arms of each inner node of the tree with these branches. The last arm holds leaf 0."""
    everything = frozenset(range(count))
    tops, nodes = {leaf: frozenset([leaf]) for leaf in everything}, []
    inner = sorted(without_first(sides, count), key=lambda side: (len(side), min(side)))
    for side in (*inner, everything - {0}):
        nodes.append([*sorted({tops[leaf] for leaf in side}, key=min), everything - side])
        tops |= dict.fromkeys(side, side)
    return nodes


def _twos(counts: Floats) -> Floats:
    return counts * (counts - 1) / 2


@dataclass(frozen=True)
class Tree:
    """An unrooted tree, in which a node may have any number of arms."""

    arms: Floats  # (arms, leaves): 1 where the leaf lies in the arm. A node's arms are adjacent
    degrees: Ints  # (nodes,)

    @classmethod
    def of(cls, sides: Iterable[Leaves], count: int) -> "Tree":
        nodes = nodes_of(sides, count)
        arms = np.zeros((sum(map(len, nodes)), count))
        for place, arm in enumerate(arm for node in nodes for arm in node):
            arms[place, list(arm)] = 1
        return cls(arms, np.array(list(map(len, nodes))))

    def relabelled(self, order: Ints) -> "Tree":
        return Tree(self.arms[:, order], self.degrees)

    def _of_other_arms(self, values: Floats) -> Floats:
        """Return, for each arm on the last axis, the sum of `values` over the other arms of its node."""
        totals = np.add.reduceat(values, self.degrees.cumsum() - self.degrees, axis=-1)
        others: Floats = np.repeat(totals, self.degrees, axis=-1) - values
        return others

    @cached_property
    def n_resolved(self) -> int:
        sizes = self.arms.sum(axis=1)
        apart = _twos(self.arms.shape[1] - sizes) - self._of_other_arms(_twos(sizes))
        return round(float(_twos(sizes) @ apart) / 2)

    def n_shared(self, binary: "Tree") -> int:
        """Count the quartets that both trees resolve in the same way. Nodes of `binary` have three arms."""
        common = (binary.arms @ self.arms.T).reshape(-1, 3, len(self.arms)).swapaxes(0, 1)
        sizes, twice = binary.arms.sum(axis=1).reshape(-1, 3).T[:, :, None], 0.0
        for both, one, other in ((0, 1, 2), (1, 0, 2), (2, 0, 1)):
            # Count the pairs (a, b) that come from the two other arms of `binary`'s node, and lie in two
            # different arms of our node, neither of which holds c and d.
            outside = (sizes[one] - common[one]) * (sizes[other] - common[other])
            apart = outside - self._of_other_arms(common[one] * common[other])
            twice += float(np.vdot(_twos(common[both]), apart))
        return round(twice / 2)


def quartet_distance(reference: Tree, binary: Tree) -> float | None:
    """Return the share of the quartets resolved by `reference` that `binary` resolves differently."""
    return 1 - reference.n_shared(binary) / reference.n_resolved if reference.n_resolved else None
