"""Reads the user's own files before any job does, so that a fault stops nothing half-way."""

from collections.abc import Iterator
from itertools import combinations

from isogloss.cli.terminal import console, warn
from isogloss.data.sources import FILE
from isogloss.origins import ROLES, origin
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import Recipe, job


def _review_lexicon(code: str, recipe: Recipe, notes: list[str]) -> Iterator[str]:
    from isogloss.data.lexicon import load_meanings, read_user_list
    from isogloss.data.suspicions import lexicon_suspicions

    meanings = load_meanings(recipe.settings, recipe.raw, recipe.options["mirror"])
    own = read_user_list(recipe.raw["file"], code, recipe.settings, meanings)
    notes += own.notes
    senses = {sense for sense, _ in own.rows}
    matched = sum(sense.known for sense in senses) / len(senses)
    return lexicon_suspicions(
        [sense.english for sense in senses], [word for _, word in own.rows], matched, code
    )


def _review_contexts(code: str, recipe: Recipe, notes: list[str]) -> Iterator[str]:
    from isogloss.data.sentences import read_sentences
    from isogloss.data.suspicions import sentence_suspicions

    sentences = read_sentences(recipe.raw["file"], recipe.settings["encoding"])
    if len(sentences) < recipe.settings["count"]:
        notes.append(
            f"{recipe.raw['file']}: {len(sentences)} sentences, of the {recipe.settings['count']} asked for."
        )
    return sentence_suspicions(sentences, code)


def review_data(plan: Plan) -> None:
    """Prints notes and warnings, and raises the first error."""
    study = plan.study
    notes: list[str] = []
    for code in study.codes:
        for role, review in zip(ROLES, (_review_lexicon, _review_contexts), strict=True):
            found = origin(study, role, code)
            if found.source == FILE:
                for suspicion in review(code, plan.recipe(job(role, language=code)), notes):
                    warn(f"{found.path}: {suspicion}")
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
    for note in notes:
        console.print(f"note: {note}")
