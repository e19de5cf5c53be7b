"""The generalised quartet distance (Pompei, Loreto and Tria 2011), exactly, without listing the quartets.

A tree resolves four languages as ab|cd if a branch parts a and b from c and d. Then there is just one node at
which a and b lie in two arms, and c and d together in a third; and one more for the reverse. So the quartets
that two trees share can be counted from how many languages each two of their arms have in common.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.tree import Leaves

LEAST_LANGUAGES = 4


def lineage_clades(lineages: Sequence[Sequence[Hashable]]) -> set[Leaves]:
    """The groups of two or more leaves whose lineages start alike."""
    groups: dict[tuple[Hashable, ...], set[int]] = {}
    for leaf, line in enumerate(lineages):
        for depth in range(len(line)):
            groups.setdefault(tuple(line[: depth + 1]), set()).add(leaf)
    return {frozenset(group) for group in groups.values() if len(group) > 1}


def without_first(sides: Iterable[Leaves], count: int) -> set[Leaves]:
    """Each inner branch once, named as `neighbour_joining` names it: by its side without leaf 0."""
    everything = frozenset(range(count))
    return {everything - side if 0 in side else side for side in sides if 1 < len(side) < count - 1}


def nodes_of(sides: Iterable[Leaves], count: int) -> list[list[Leaves]]:
    """The arms of each inner node of the tree with these branches. A node's last arm holds leaf 0."""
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
    """Without a root. A node may have any number of arms."""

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
        """For each arm, along the last axis, the sum over the other arms of its node."""
        totals = np.add.reduceat(values, self.degrees.cumsum() - self.degrees, axis=-1)
        others: Floats = np.repeat(totals, self.degrees, axis=-1) - values
        return others

    @cached_property
    def n_resolved(self) -> int:
        sizes = self.arms.sum(axis=1)
        apart = _twos(self.arms.shape[1] - sizes) - self._of_other_arms(_twos(sizes))
        return round(float(_twos(sizes) @ apart) / 2)

    def n_shared(self, binary: "Tree") -> int:
        """The quartets that both resolve alike. Each node of `binary` has three arms."""
        common = (binary.arms @ self.arms.T).reshape(-1, 3, len(self.arms)).swapaxes(0, 1)
        sizes, twice = binary.arms.sum(axis=1).reshape(-1, 3).T[:, :, None], 0.0
        for both, one, other in ((0, 1, 2), (1, 0, 2), (2, 0, 1)):
            # a from one arm and b from the other, both outside our arm of c and d, and not in the same one.
            outside = (sizes[one] - common[one]) * (sizes[other] - common[other])
            apart = outside - self._of_other_arms(common[one] * common[other])
            twice += float(np.vdot(_twos(common[both]), apart))
        return round(twice / 2)


def quartet_distance(reference: Tree, binary: Tree) -> float | None:
    """Of the quartets that `reference` resolves, the share that `binary` resolves otherwise."""
    return 1 - reference.n_shared(binary) / reference.n_resolved if reference.n_resolved else None
