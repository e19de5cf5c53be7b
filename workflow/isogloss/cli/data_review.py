"""Reads the user's own files before any job does, so that a fault stops nothing half-way."""

from itertools import combinations

from isogloss.cli.terminal import console, warn
from isogloss.data.public.sources import FILE
from isogloss.provenance.job import Job
from isogloss.provenance.jobs import Jobs
from isogloss.study.origins import ROLES, origin


def _review_file(role: str, code: str, job: Job, notes: list[str], warnings: list[str]) -> None:
    from isogloss.data.files.review import review_contexts, review_lexicon

    given = code, job.settings, job.file_paths
    review = review_lexicon(*given, job.options["mirror"]) if role == "lexicon" else review_contexts(*given)
    notes += review.notes
    warnings += review.warnings


def _review_similarities(job: Job, notes: list[str]) -> None:
    for name, encoding in job.settings["encodings"].items():
        from isogloss.data.files.similarity_files import read_similarities

        path, codes = job.file_paths[f"table/{name}"], job.settings["codes"]
        found = read_similarities(path, encoding, codes)
        if lacking := [pair for pair in combinations(sorted(set(codes.values())), 2) if pair not in found]:
            listed = ", ".join(map("-".join, lacking[:5])) + (", …" if lacking[5:] else "")
            notes.append(
                f"{path} has no value for {listed}. Its tests leave out languages until none is lacking."
            )


def _review_study(jobs: Jobs, notes: list[str], warnings: list[str]) -> None:
    study = jobs.study
    for code in study.codes:
        for role in ROLES:
            found = origin(study, role, code)
            if found.source == FILE:
                _review_file(role, code, jobs.one(role, language=code), notes, warnings)
            elif getattr(study.languages[code], role) is None and found.source != getattr(study, role):
                notes.append(
                    f"{code}: the {getattr(study, role)} source has no {role}, so {found.source} is used."
                )
    for one, other in combinations(study.codes, 2):
        pin = origin(study, "lexicon", one).pin
        if pin and pin == origin(study, "lexicon", other).pin:
            warnings.append(
                f"{one} and {other} share one Wiktionary file. Their contrast pairs mere synonyms, and "
                "neither has tokens of its own for a vertex. Give one `lexicon: FILE`, or remove it."
            )
    for name, relation in study.named_relations.items():
        if not relation.is_bundled:
            from isogloss.data.files.relation_files import load_relation

            job = jobs.one("relation", relation=name)
            notes += load_relation(name, job.settings, job.file_paths, job.options["mirror"])[1]
    _review_similarities(jobs.one("reference_table"), notes)


def review_data(jobs: Jobs) -> None:
    """Prints notes and warnings, and raises the first error."""
    notes: list[str] = []
    warnings: list[str] = []
    for each in (jobs, *map(jobs.within, jobs.study.varied)):
        _review_study(each, notes, warnings)
    for warning in dict.fromkeys(warnings):
        warn(warning)
    for note in dict.fromkeys(notes):
        console.print(f"note: {note}")
