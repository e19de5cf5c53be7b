"""Projects tokens and vertices into the planes and spaces of the hierarchy figures.

Vertices and axes come from training tokens. Even random sets cluster when the same tokens are fitted and
drawn, so only the held-out tokens are evidence.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from isogloss.analyses.hierarchy.language_sets import LanguageSets, read_language_sets
from isogloss.geometry.arrays import Floats
from isogloss.geometry.hierarchy import permute_labels
from isogloss.geometry.vertices import lda_vertex
from isogloss.geometry.views import View, family_views
from isogloss.seeds import HELD_OUT, TRAINING, generator
from isogloss.step import Step
from isogloss.storage.arrays import read_array
from isogloss.storage.tables import Row, write_table

_TOKENS_DRAWN = 150  # of each language and fold
_RANDOM_DRAWN = 800


class Fitted(NamedTuple):
    languages: LanguageSets
    vertices: dict[str, Floats]
    parent: Floats  # the family's vertex


def _tokens(languages: LanguageSets, code: str, seed: int) -> Iterator[tuple[str, str, Floats]]:
    """Yield (fold, word, vector) for a sample of the language's tokens."""
    each = languages.sets[code]
    for fold, mask in ((TRAINING, ~each.held_out), (HELD_OUT, each.held_out)):
        for index in sorted(generator(seed, "drawn", code).permutation(np.flatnonzero(mask))[:_TOKENS_DRAWN]):
            yield fold, languages.own[code][index].text, each.tokens[index]


def _point(view: View, kind: str, vector: Floats, language: str = "", word: str = "") -> Row:
    return {"kind": kind, "language": language, "word": word, "z": None} | dict(
        zip("xyz", view.axes @ vector, strict=False)
    )


def _views(languages: LanguageSets, names: Mapping[str, str]) -> Iterator[tuple[str, View, Fitted]]:
    training = {code: each.tokens[~each.held_out] for code, each in languages.sets.items()}
    members = {family: codes for family, codes in languages.families.items() if codes}
    vertices = {code: lda_vertex(tokens) for code, tokens in training.items()}
    parents = {
        name: lda_vertex(np.concatenate([training[code] for code in codes]))
        for name, codes in members.items()
    }
    for family in members:
        for view in family_views(family, members, parents, vertices, names):
            yield family, view, Fitted(languages, vertices, parents[family])


def _control_views(
    languages: LanguageSets, names: Mapping[str, str], seed: int
) -> Iterator[tuple[str, View, Fitted]]:
    """Yield each family's largest simplex again, with the same tokens assigned to languages at random."""
    # Both generators have the same seed, so each word stays with its own row.
    words = iter(
        generator(seed, "dealt").permutation([t.text for code in languages.sets for t in languages.own[code]])
    )
    dealt = LanguageSets(
        {
            code: [token._replace(text=next(words)) for token in languages.own[code]]
            for code in languages.sets
        },
        permute_labels(languages.sets, generator(seed, "dealt")),
        languages.families,
    )
    largest = {family: (view, fitted) for family, view, fitted in _views(dealt, names)}
    for family, (view, fitted) in largest.items():
        if len(languages.families[family]) > 1:
            yield family, replace(view, kind="permuted"), fitted


def run(step: Step) -> None:
    languages, seed = read_language_sets(step), step.settings["seed"]
    names = {code: language["name"] for code, language in step.settings["languages"].items()}
    random = read_array(step.inputs["random"], "whitened")[:_RANDOM_DRAWN]
    views: list[Row] = []
    points: list[Row] = []
    for family, view, fitted in chain(_views(languages, names), _control_views(languages, names, seed)):
        label = {"family": family, "panel": 1 + sum(row["family"] == family for row in views)}
        axes = dict(zip(("x_axis", "y_axis", "z_axis"), [*view.labels, ""], strict=False))
        views.append({**label, "view": view.kind, **axes})
        found = [_point(view, "family", fitted.parent), *(_point(view, "random", row) for row in random)]
        for code in view.languages:
            found.append(_point(view, "vertex", fitted.vertices[code], code))
            drawn = _tokens(fitted.languages, code, seed)
            found += [_point(view, fold, vector, code, word) for fold, word, vector in drawn]
        points += [{**label, **point} for point in found]
    write_table(step.outputs["views"], ["family", "panel", "view", "x_axis", "y_axis", "z_axis"], views)
    write_table(step.outputs["view_points"], ["family", "panel", "kind", "language", "word", *"xyz"], points)
