"""Reads the user's own files before any job does, so that a bad file cannot stop a run half-way."""

from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.concepts import ENGLISH
from isogloss.data.public.sources import FILE
from isogloss.data.relations import Sides, translate_relation
from isogloss.data.words import Word
from isogloss.engine.dag import Jobs
from isogloss.store.extracts import is_extract
from isogloss.store.job import Job
from isogloss.store.keys import canonical
from isogloss.store.reuse import reuse_fault
from isogloss.study.origin_review import origin_warnings
from isogloss.study.origins import origin, reused_studies, used_roles
from isogloss.study.series_review import series_warnings

# The readers are imported where they are used, since wordfreq is slow and most studies have no own files.
if TYPE_CHECKING:
    from isogloss.data.files.review import Review


@dataclass
class Findings:
    in_full: bool
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    rows: dict[str, list[str]] = field(default_factory=dict)  # each file's first rows, by heading
    _read: set[str] = field(default_factory=set)

    def is_new(self, job: Job) -> bool:
        """Return whether this job's file has yet to be reviewed. An extract was reviewed in its own study."""
        if any(map(is_extract, job.files.values())):
            return False
        settings = {name: value for name, value in job.settings.items() if name != "seed"}
        count = len(self._read)
        self._read.add(canonical([job.step, settings, job.files]))
        return len(self._read) > count

    def add(self, path: Path, review: "Review") -> None:
        self.notes += review.notes
        self.warnings += review.warnings
        self.rows[f"{path} is read as {review.summary}:"] = review.rows


def _review_file(role: str, code: str, job: Job, found: Findings) -> None:
    from isogloss.data.files.review import review_contexts, review_lexicon

    given = code, job.settings, job.file_paths
    if role == "lexicon":
        found.add(job.file_paths["file"], review_lexicon(*given, job.options["mirror"]))
    else:
        found.add(job.file_paths["file"], review_contexts(*given, found.in_full))


def _own_translations(jobs: Jobs, relation: str) -> list[Word]:
    """Return the translations that the rule `relation` takes from `lexicon`, which may not have run yet."""
    from isogloss.data.lexicon import load_lexicon

    if (code := jobs.study.named_relations[relation].language) == ENGLISH:
        return []
    job = jobs.one("lexicon", language=code)
    return load_lexicon(code, job.settings, job.file_paths, job.options["mirror"]).translations


def relation_sides(jobs: Jobs, name: str) -> Sides:
    """Return the two sides of a relation that has a file, in its own language."""
    from isogloss.data.files.relation_files import load_relation

    job, code = jobs.one("relation", relation=name), jobs.study.named_relations[name].language
    translations = _own_translations(jobs, name)
    words, _ = load_relation(name, job.settings, job.file_paths, job.options["mirror"], translations)
    return translate_relation(sorted(words, key=lambda word: word[:2]), code, [], code)


def _review_relation(jobs: Jobs, name: str, job: Job, found: Findings) -> None:
    from isogloss.data.files.review import review_relation

    given = job.settings, job.file_paths, job.options, _own_translations(jobs, name)
    found.add(job.file_paths["file"], review_relation(name, *given))


def _review_similarities(job: Job, found: Findings) -> None:
    for name, encoding in job.settings["encodings"].items():
        from isogloss.data.files.review import SHOWN_ROWS
        from isogloss.data.files.similarity_files import read_similarities

        path, codes = job.file_paths[f"table/{name}"], job.settings["codes"]
        values = read_similarities(path, encoding, codes)
        found.rows[f"{path} is read as the similarities {name}, {len(values):,} pairs of the study:"] = [
            f"{one}, {other}: {value:g}" for (one, other), value in list(values.items())[:SHOWN_ROWS]
        ]
        languages = sorted({code for fitting in codes.values() for code in fitting.split()})
        if lacking := [pair for pair in combinations(languages, 2) if pair not in values]:
            listed = ", ".join(map("-".join, lacking[:5])) + (", …" if lacking[5:] else "")
            found.notes.append(
                f"{path} has no value for {listed}. Its tests leave out languages until none is lacking."
            )


def _review_questions(job: Job, found: Findings) -> None:
    from isogloss.data.files.question_files import read_questions
    from isogloss.data.files.review import SHOWN_ROWS

    path = job.file_paths["questions"]
    questions = read_questions(path, job.settings["encoding"], job.settings["column"])
    found.rows[f"{path} is read as {len(questions):,} questions:"] = questions[:SHOWN_ROWS]


def _review_study(jobs: Jobs, found: Findings) -> None:
    study = jobs.study
    for code in study.codes:
        for role in used_roles(study):
            source = origin(study, role, code).source
            if source == FILE:
                if found.is_new(job := jobs.one(role, language=code)):
                    _review_file(role, code, job, found)
            elif getattr(study.languages[code], role) is None and source != getattr(study, role):
                found.notes.append(
                    f"{code}: the {getattr(study, role)} source has no {role}, so {source} is used."
                )
    found.warnings += origin_warnings(study)
    for name, relation in study.named_relations.items():
        is_plain = relation.is_bundled and relation.language == ENGLISH
        if not is_plain and found.is_new(job := jobs.one("relation", relation=name)):
            _review_relation(jobs, name, job, found)
    for questions in study.generation.questions:
        if not any(questions.language in sources for sources in study.generated.values()):
            found.warnings.append(
                f"{questions.file} is not used: `generation.contrasts` never steers from "
                f"{questions.language}."
            )
        for job in filter(found.is_new, jobs.of("generation_prompts", language=questions.language)):
            _review_questions(job, found)
    if study.monitors:
        from isogloss.review.monitors import review_monitors

        review_monitors(jobs, found)
    if found.is_new(job := jobs.one("reference_table")):
        _review_similarities(job, found)


def review_data(jobs: Jobs, in_full: bool = False) -> Findings:
    """Read the study's own files, and return notes, warnings and each file's first rows.

    A bad file raises `UserError`. A large text is read to its end only with `in_full`.
    """
    found = Findings(in_full)
    for other in reused_studies(jobs.study):
        if fault := reuse_fault(Path(other)):
            found.warnings.append(
                f"`reuse` names {other}, {fault} What came from it is kept, and what is lacking is computed."
            )
    found.warnings += series_warnings(jobs.study)
    for each in (jobs, *map(jobs.within, jobs.study.varied)):
        _review_study(each, found)
    return found
