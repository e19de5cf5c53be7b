"""Projects tokens and vertices into the planes and spaces of the hierarchy figures.

Vertices and axes come from training tokens. A set of noise clusters just as well as a language when the
same tokens are fitted and drawn, so it is the held-out tokens that show something.
"""

from collections.abc import Iterator

import numpy as np

from isogloss.geometry.arrays import Floats
from isogloss.geometry.vertices import lda_vertex
from isogloss.geometry.views import View, family_views
from isogloss.seeds import HELD_OUT, TRAINING, generator
from isogloss.steps.language_sets import LanguageSets, read_language_sets
from isogloss.steps.runner import Step, run_step
from isogloss.storage.arrays import read_array
from isogloss.storage.tables import Row, write_table

_TOKENS_DRAWN = 150  # of each language and fold
_RANDOM_DRAWN = 800


def _tokens(languages: LanguageSets, code: str, seed: int) -> Iterator[tuple[str, str, Floats]]:
    """(fold, word, vector) for a sample of the language's tokens."""
    each = languages.sets[code]
    for fold, mask in ((TRAINING, ~each.held_out), (HELD_OUT, each.held_out)):
        for index in sorted(generator(seed, "drawn", code).permutation(np.flatnonzero(mask))[:_TOKENS_DRAWN]):
            yield fold, languages.own[code][index].text, each.tokens[index]


def _point(view: View, kind: str, vector: Floats, language: str = "", word: str = "") -> Row:
    return {"kind": kind, "language": language, "word": word, "z": None} | dict(
        zip("xyz", view.axes @ vector, strict=False)
    )


def run(step: Step) -> None:
    languages = read_language_sets(step)
    training = {code: each.tokens[~each.held_out] for code, each in languages.sets.items()}
    members = {family: codes for family, codes in languages.families.items() if codes}
    vertices = {code: lda_vertex(tokens) for code, tokens in training.items()}
    parents = {
        name: lda_vertex(np.concatenate([training[code] for code in codes]))
        for name, codes in members.items()
    }
    names = {code: language["name"] for code, language in step.settings["languages"].items()}
    random = read_array(step.inputs["random"], "whitened")[:_RANDOM_DRAWN]
    views: list[Row] = []
    points: list[Row] = []
    for family in members:
        for panel, view in enumerate(family_views(family, members, parents, vertices, names), start=1):
            label = {"family": family, "panel": panel}
            axes = dict(zip(("x_axis", "y_axis", "z_axis"), [*view.labels, ""], strict=False))
            views.append({**label, "view": view.kind, **axes})
            found = [
                _point(view, "family", parents[family]),
                *(_point(view, "random", row) for row in random),
            ]
            for code in view.languages:
                found.append(_point(view, "vertex", vertices[code], code))
                drawn = _tokens(languages, code, step.settings["seed"])
                found += [_point(view, fold, vector, code, word) for fold, word, vector in drawn]
            points += [{**label, **point} for point in found]
    write_table(step.outputs["views"], ["family", "panel", "view", "x_axis", "y_axis", "z_axis"], views)
    write_table(step.outputs["view_points"], ["family", "panel", "kind", "language", "word", *"xyz"], points)


if __name__ == "__main__":
    run_step(run)
