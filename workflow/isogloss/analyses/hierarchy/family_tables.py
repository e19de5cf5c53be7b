"""Tests whether the families are real, and joins the languages into a tree."""

import numpy as np

from isogloss.analyses.hierarchy.language_sets import read_language_sets
from isogloss.analyses.inference import cells
from isogloss.concepts import OK, TOO_FEW_LANGUAGES
from isogloss.geometry.families import FamilyTest, crossfit_distances, family_test, language_means
from isogloss.geometry.tree import Clade, supported_clades
from isogloss.seeds import generator
from isogloss.step import Step
from isogloss.storage.tables import write_table


def run(step: Step) -> None:
    sets = {code: each for code, each in read_language_sets(step).sets.items() if each.held_out.any()}
    codes, rng = list(sets), generator(step.settings["seed"], "families")
    test = None
    clades: list[Clade] = []
    if len(codes) >= 3:
        means = language_means(list(sets.values()), step.settings["shuffles"], rng)
        labels = np.unique(
            [step.settings["languages"][code]["family"] for code in codes], return_inverse=True
        )[1]
        test = family_test(means, labels, step.settings["resamples"], rng)
        observed, *drawn = (crossfit_distances(*draw) for draw in means)
        clades = supported_clades(observed, drawn) if len(codes) >= 4 else []
    summary = {
        "status": OK if test else TOO_FEW_LANGUAGES,
        "n_languages": len(codes),
        **cells(FamilyTest, test),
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
