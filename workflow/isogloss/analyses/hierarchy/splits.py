"""The branches of a tree that has no root, each as the two groups of languages that it parts."""

from typing import NamedTuple

import pandas as pd

WELL_SUPPORTED = 0.7


class Split(NamedTuple):
    group: list[str]  # the smaller side
    rest: list[str]
    support: float


def splits_of(tree: pd.DataFrame) -> list[Split]:
    """Each once, the most even first. The table has both sides of one branch, so it names every language."""
    sides = {frozenset(row.clade.split()): row.support for row in tree.itertuples()}
    everything = frozenset[str]().union(*sides)
    found = {}
    for side, support in sides.items():
        group, rest = sorted((sorted(side), sorted(everything - side)), key=lambda each: (len(each), each))
        found[tuple(group)] = Split(group, rest, support)
    return sorted(found.values(), key=lambda split: (-len(split.group), split.group))
