"""The quartet distance between a tree built from cosines and the languages' family tree."""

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
    """The family tree of four or more languages. If it resolves no quartet, distances from it are NaN."""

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
        """Return the distance after relabelling the leaves of the cosines' tree by each of `orders`."""
        tree = joined_tree(cosines)
        return np.array([self._from(tree.relabelled(order)) for order in orders])

    def of_samples(self, cosines: Floats, samples: Ints) -> Floats:
        """Return the distance for each row of `samples`, with both trees rebuilt from those languages."""
        fewer = (Genealogy([self.lineages[place] for place in kept]) for kept in samples)
        return np.array(
            [each.distance(cosines[np.ix_(k, k)]) for each, k in zip(fewer, samples, strict=True)]
        )


def half_samples(count: int, draws: int, rng: np.random.Generator) -> Ints:
    """Return (draws, kept) random subsets of half the languages, with at least the four that a tree needs."""
    orders = rng.permuted(np.tile(np.arange(count), (draws, 1)), axis=1)
    return np.sort(orders[:, : max(LEAST_LANGUAGES, count // 2)])


def half_sample_spread(values: Floats, kept: int, count: int) -> Spread | None:
    """Return the delete-d jackknife's error √(kept / (count − kept) · variance) (Shao and Wu 1989).

    A tree changes in discrete jumps, so leaving out one language at a time would overestimate the error.
    """
    values = values[~np.isnan(values)]
    if kept == count or len(values) < 2:
        return None
    return Spread(float(np.sqrt(kept / (count - kept) * values.var())), count)
