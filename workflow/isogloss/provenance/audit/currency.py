"""Compares each recorded job with what today's rules would do. It needs no intermediate."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from isogloss.errors import UserError
from isogloss.provenance.audit.graph import (
    ALTERED,
    BUNDLED,
    MODEL,
    OK,
    OUTDATED,
    RESULT,
    USER,
    File,
    Graph,
    Run,
)
from isogloss.provenance.hashes import sha256
from isogloss.provenance.job import Job
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.plan import changed_setting, was_edited
from isogloss.provenance.upgrade import in_todays_terms
from isogloss.study.loading import load_settings

NOT_IN_STUDY = "no longer part of the study"


class Difference(NamedTuple):
    note: str
    by_upgrade: bool = False  # the study is as it was, and isogloss has changed


@dataclass
class Comparison:
    differences: dict[Run, Difference] = field(default_factory=dict)
    unknown: list[Run] = field(default_factory=list)  # files that the config names are absent
    edited: set[str] = field(default_factory=set)  # rules


def todays_jobs() -> Jobs | None:
    try:
        return Jobs.read(load_settings())
    except UserError:
        return None


def _follow_renames(run: Run, job: Job) -> str | None:
    """A file that the config now has under another name is the same input, if its content is."""
    for role, name in job.files.items():
        file, path = run.inputs.get(role), Path(name)
        if file and file.kind == USER and file.path.resolve() != path.resolve() and path.is_file():
            if sha256(path) != file.sha256:
                file.mark(OUTDATED, f"the config now names {path}")
                return f"the config now names {path}"
            file.path = path if not file.path.exists() else file.path
    return None


def _difference(job: Job, run: Run) -> Difference | None:
    record = in_todays_terms(run.record, job)
    if record["settings"].get("unfinished"):
        return Difference("it shows a run that failed")
    if replaced := _follow_renames(run, job):
        return Difference(replaced)
    if name := changed_setting(job, record):
        return Difference(f"the setting `{name}` of {run.step} has changed")
    if record["version"] != job.version:
        return Difference(f"this isogloss has version {job.version} of {run.step}", by_upgrade=True)
    if {*job.files, *job.inputs} != set(record["inputs"]):
        return Difference(f"{run.step} would now read other files")
    return None


def _lacks_its_folder(run: Run) -> bool:
    return bool(run.record["settings"].get("local")) and not Path(run.record["settings"]["source"]).is_dir()


def compare_with_today(graph: Graph, jobs: Jobs) -> Comparison:
    found = Comparison()
    for run in graph.runs.values():
        job = jobs.maker(next(iter(run.record["outputs"].values()))["path"])
        if job is None:
            found.differences[run] = Difference(NOT_IN_STUDY)
        elif not job.readable or _lacks_its_folder(run):
            found.unknown.append(run)
        elif difference := _difference(job, run):
            found.differences[run] = difference
        elif was_edited(job, run.record):
            found.edited.add(job.rule)
    return found


def _change(file: File) -> Difference | None:
    changed = file.state == OUTDATED or (file.state == ALTERED and file.kind in (USER, MODEL))
    return Difference(f"{file.name} has changed", by_upgrade=file.kind == BUNDLED) if changed else None


def mark_outdated(graph: Graph, differences: dict[Run, Difference]) -> None:
    """Marks the results of jobs that differ from today's, and all that follows from them."""
    reasons: dict[Run | None, Difference] = {}
    for run in graph.runs.values():
        found = [differences.get(run)]
        for file in run.inputs.values():
            found += [reasons.get(file.maker), _change(file)]
        if reason := min(filter(None, found), key=lambda each: each.by_upgrade, default=None):
            reasons[run] = reason
    for file in graph.files.values():
        if (
            file.kind == RESULT
            and file.state == OK
            and (file.maker in reasons or str(file.path) != file.name)
        ):
            note, file.by_upgrade = reasons.get(file.maker, Difference("it was set aside"))
            file.mark(OUTDATED, note)
