"""How far the tree of some cosines is from that of the languages' lineages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.atlas import distances
from isogloss.geometry.jackknife import Spread
from isogloss.geometry.quartets import LEAST_LANGUAGES, Tree, lineage_clades, quartet_distance
from isogloss.geometry.tree import neighbour_joining


def joined_tree(cosines: Floats) -> Tree:
    return Tree.of(neighbour_joining(distances(cosines)), len(cosines))


@dataclass(frozen=True)
class Genealogy:
    """Of four languages or more. Where it resolves no quartet, a distance from it is NaN."""

    lineages: Sequence[Sequence[str]]

    @cached_property
    def tree(self) -> Tree:
        return Tree.of(lineage_clades(self.lineages), len(self.lineages))

    def _from(self, tree: Tree) -> float:
        found = quartet_distance(self.tree, tree)
        return np.nan if found is None else found

    def distance(self, cosines: Floats) -> float:
        return self._from(joined_tree(cosines))

    def permuted(self, cosines: Floats, orders: Ints) -> Floats:
        """The distance with the languages in each of these orders along the same tree."""
        tree = joined_tree(cosines)
        return np.array([self._from(tree.relabelled(order)) for order in orders])

    def of_samples(self, cosines: Floats, samples: Ints) -> Floats:
        """The distance for each row of languages, with both trees made again from those alone."""
        fewer = (Genealogy([self.lineages[place] for place in kept]) for kept in samples)
        return np.array(
            [each.distance(cosines[np.ix_(k, k)]) for each, k in zip(fewer, samples, strict=True)]
        )


def half_samples(count: int, draws: int, rng: np.random.Generator) -> Ints:
    """(draws, kept): half of the languages each time, or the least that make a tree."""
    orders = rng.permuted(np.tile(np.arange(count), (draws, 1)), axis=1)
    return np.sort(orders[:, : max(LEAST_LANGUAGES, count // 2)])


def half_sample_spread(values: Floats, kept: int, count: int) -> Spread | None:
    """The delete-d jackknife (Shao and Wu 1989).

    A tree changes by jumps, which leaving out one language at a time would blow up into too wide a spread.
    """
    values = values[~np.isnan(values)]
    if kept == count or len(values) < 2:
        return None
    return Spread(float(np.sqrt(kept / (count - kept) * values.var())), count)
