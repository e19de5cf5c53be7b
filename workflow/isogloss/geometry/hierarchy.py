"""Languages as vertices and families as simplices, and the randomised token sets that serve as controls."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from isogloss.geometry.arrays import Floats, Ints, Mask
from isogloss.geometry.simplex import Simplex, measure_simplex
from isogloss.geometry.vertices import nearest_vertex


@dataclass(frozen=True)
class TokenSet:
    """Y(language): tokens that no other language has."""

    tokens: Floats  # (n, rank)
    held_out: Mask  # (n,)


@dataclass(frozen=True)
class Hierarchy:
    simplices: dict[str, Simplex]  # from all tokens, for each family of two languages or more
    nearest: dict[str, Ints]  # for each held-out token, the index of the nearest training vertex
    hits: dict[str, Mask]  # for each language's held-out tokens: is its own training vertex the nearest?
    pull: dict[str, float]  # the share of all held-out tokens nearest each vertex, which is the chance level


def measure_hierarchy(
    sets: Mapping[str, TokenSet], families: Mapping[str, list[str]], vertex: Callable[[Floats], Floats]
) -> Hierarchy:
    if not sets:
        return Hierarchy({}, {}, {}, {})
    trained = np.stack([vertex(each.tokens[~each.held_out]) for each in sets.values()])
    nearest = [nearest_vertex(each.tokens[each.held_out], trained) for each in sets.values()]
    hits = {language: nearest[index] == index for index, language in enumerate(sets)}
    drawn = np.bincount(np.concatenate(nearest), minlength=len(sets))
    pull = dict(zip(sets, (drawn / max(drawn.sum(), 1)).tolist(), strict=True))
    simplices = {
        family: measure_simplex(
            np.stack([vertex(sets[language].tokens) for language in members]),
            vertex(np.concatenate([sets[language].tokens for language in members])),
        )
        for family, members in families.items()
        if len(members) > 1
    }
    return Hierarchy(simplices, dict(zip(sets, nearest, strict=True)), hits, pull)


def shuffled_hits(hierarchy: Hierarchy, count: int, rng: np.random.Generator) -> dict[str, Ints]:
    """Return each language's number of hits in `count` shuffles of the predictions among held-out tokens."""
    answers = np.concatenate([np.zeros(0, dtype=np.int64), *hierarchy.nearest.values()])
    truth = np.repeat(np.arange(len(hierarchy.hits)), [len(each) for each in hierarchy.hits.values()])
    hits = [
        np.bincount(truth[rng.permutation(answers) == truth], minlength=len(hierarchy.hits))
        for _ in range(count)
    ]
    return dict(zip(hierarchy.hits, np.array(hits).T, strict=True))


def deal(sets: Mapping[str, TokenSet], pool: Floats) -> dict[str, TokenSet]:
    """Return sets with the same sizes and folds as `sets`, filled with consecutive rows of `pool`."""
    stops = np.cumsum([len(each.tokens) for each in sets.values()])
    return {
        language: TokenSet(pool[stop - len(each.tokens) : stop], each.held_out)
        for (language, each), stop in zip(sets.items(), stops, strict=True)
    }


def permute_labels(sets: Mapping[str, TokenSet], rng: np.random.Generator) -> dict[str, TokenSet]:
    """Reassign the same tokens to the languages at random."""
    if not sets:
        return {}
    return deal(sets, rng.permutation(np.concatenate([each.tokens for each in sets.values()])))
