"""The token sets of a study's languages, as the steps that need all of them read them."""

from dataclasses import dataclass

import numpy as np

from isogloss.analyses.own_tokens import read_own_rows, read_own_tokens
from isogloss.data.exclusive import OwnToken
from isogloss.geometry.hierarchy import TokenSet
from isogloss.geometry.vertices import LEAST_TOKENS
from isogloss.step import Step


@dataclass(frozen=True)
class LanguageSets:
    own: dict[str, list[OwnToken]]  # for every language
    sets: dict[str, TokenSet]  # for the languages with enough tokens
    families: dict[str, list[str]]  # every family, with its languages that have enough tokens


def read_language_sets(step: Step) -> LanguageSets:
    own = read_own_tokens(step)
    sets = {}
    for language, tokens in own.items():
        held_out = np.array([token.held_out for token in tokens], dtype=bool)
        if len(tokens) >= step.settings["min_tokens"] and (~held_out).sum() >= LEAST_TOKENS:
            sets[language] = TokenSet(read_own_rows(step, language, tokens).whitened, held_out)
    family_of = {code: language["family"] for code, language in step.settings["languages"].items()}
    families = {
        name: [code for code in sets if family_of[code] == name] for name in sorted({*family_of.values()})
    }
    return LanguageSets(own, sets, families)
