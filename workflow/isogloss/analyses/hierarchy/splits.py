"""The branches of an unrooted tree, each as the two groups of languages that it separates."""

from typing import NamedTuple

import pandas as pd

WELL_SUPPORTED = 0.7


class Split(NamedTuple):
    group: list[str]  # the smaller side
    rest: list[str]
    support: float


def splits_of(tree: pd.DataFrame) -> list[Split]:
    """Return each split once, the most even first. One branch's two sides in the table give all languages."""
    sides = {frozenset(row.clade.split()): row.support for row in tree.itertuples()}
    everything = frozenset[str]().union(*sides)
    found = {}
    for side, support in sides.items():
        group, rest = sorted((sorted(side), sorted(everything - side)), key=lambda each: (len(each), each))
        found[tuple(group)] = Split(group, rest, support)
    return sorted(found.values(), key=lambda split: (-len(split.group), split.group))
