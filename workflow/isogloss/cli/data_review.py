"""Reads the user's own files before any job does, so that a fault stops nothing half-way."""

from itertools import combinations

from isogloss.cli.terminal import console, warn
from isogloss.data.sources import FILE
from isogloss.origins import ROLES, origin
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import Recipe, job


def _review_file(role: str, code: str, recipe: Recipe, notes: list[str]) -> None:
    from isogloss.data.review import review_contexts, review_lexicon

    given = code, recipe.settings, recipe.raw
    review = (
        review_lexicon(*given, recipe.options["mirror"]) if role == "lexicon" else review_contexts(*given)
    )
    notes += review.notes
    for warning in review.warnings:
        warn(warning)


def _review_similarities(recipe: Recipe, notes: list[str]) -> None:
    for name, encoding in recipe.settings["encodings"].items():
        from isogloss.data.similarity_files import read_similarities

        path, codes = recipe.raw[f"table/{name}"], recipe.settings["codes"]
        found = read_similarities(path, encoding, codes)
        if lacking := [pair for pair in combinations(sorted(set(codes.values())), 2) if pair not in found]:
            listed = ", ".join(map("-".join, lacking[:5])) + (", …" if lacking[5:] else "")
            notes.append(
                f"{path} has no value for {listed}. Its tests leave out languages until none is lacking."
            )


def review_data(plan: Plan) -> None:
    """Prints notes and warnings, and raises the first error."""
    study = plan.study
    notes: list[str] = []
    for code in study.codes:
        for role in ROLES:
            found = origin(study, role, code)
            if found.source == FILE:
                _review_file(role, code, plan.recipe(job(role, language=code)), notes)
            elif getattr(study.languages[code], role) is None and found.source != getattr(study, role):
                notes.append(
                    f"{code}: the {getattr(study, role)} source has no {role}, so {found.source} is used."
                )
    for one, other in combinations(study.codes, 2):
        pin = origin(study, "lexicon", one).pin
        if pin and pin == origin(study, "lexicon", other).pin:
            warn(
                f"{one} and {other} share one Wiktionary file. Their contrast pairs mere synonyms, and "
                "neither has tokens of its own for a vertex. Give one `lexicon: FILE`, or remove it."
            )
    for name, relation in study.named_relations.items():
        if not relation.is_bundled:
            from isogloss.data.relation_files import load_relation

            recipe = plan.recipe(job("relation", relation=name))
            notes += load_relation(name, recipe.settings, recipe.raw, recipe.options["mirror"])[1]
    _review_similarities(plan.recipe(job("reference_table")), notes)
    for note in notes:
        console.print(f"note: {note}")
