"""Tests whether the families are real, and joins the languages into a tree."""

from collections.abc import Mapping

import numpy as np

from isogloss.analyses.hierarchy.language_sets import LanguageSets, read_language_sets
from isogloss.analyses.inference import cells
from isogloss.concepts import OK, TOO_FEW_LANGUAGES
from isogloss.data.distinct import are_distinct
from isogloss.geometry.arrays import Floats
from isogloss.geometry.families import FamilyTest, crossfit_distances, family_test, language_means
from isogloss.geometry.hierarchy import TokenSet
from isogloss.geometry.tree import Clade, supported_clades
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.tables import write_table


def _in_both_folds(sets: Mapping[str, TokenSet]) -> dict[str, TokenSet]:
    return {code: each for code, each in sets.items() if each.held_out.any() and not each.held_out.all()}


def _distinct(languages: LanguageSets) -> dict[str, TokenSet]:
    kept = are_distinct({code: [token.text for token in own] for code, own in languages.own.items()})
    return {
        code: TokenSet(s.tokens[kept[code]], s.held_out[kept[code]]) for code, s in languages.sets.items()
    }


def _tested(step: Step, sets: Mapping[str, TokenSet]) -> tuple[FamilyTest | None, Floats | None]:
    """Return the family test, and the languages' means that it used."""
    if len(sets) < 3:
        return None, None
    rng = generator(step.settings["seed"], "families")
    means = language_means(list(sets.values()), step.settings["shuffles"], rng)
    labels = np.unique([step.settings["languages"][code]["family"] for code in sets], return_inverse=True)[1]
    return family_test(means, labels, step.settings["resamples"], rng), means


def run(step: Step) -> None:
    languages = read_language_sets(step)
    sets, distinct = _in_both_folds(languages.sets), _in_both_folds(_distinct(languages))
    codes, (test, means) = list(sets), _tested(step, sets)
    clades: list[Clade] = []
    if means is not None and len(codes) >= 4:
        observed, *drawn = (crossfit_distances(*draw) for draw in means)
        clades = supported_clades(observed, drawn)
    before, after = (sum(len(each.tokens) for each in own.values()) for own in (sets, distinct))
    summary = {
        "status": OK if test else TOO_FEW_LANGUAGES,
        "n_languages": len(codes),
        **cells(FamilyTest, test),
        "distinct_n_languages": len(distinct),
        "distinct_share": after / before if before else None,
        **{
            f"distinct_{name}": value for name, value in cells(FamilyTest, _tested(step, distinct)[0]).items()
        },
    }
    write_table(step.outputs["families"], list(summary), [summary])
    rows = [
        {
            "clade": " ".join(codes[leaf] for leaf in sorted(each.leaves)),
            "length": each.length,
            "support": each.support,
        }
        for each in sorted(clades, key=lambda clade: (-len(clade.leaves), sorted(clade.leaves)))
    ]
    write_table(step.outputs["tree"], ["clade", "length", "support"], rows)
