"""Finds results that are out of date, by comparing each recorded job with what the rules would do today.

It reads records only, so it also works on an export, which has no intermediates.
"""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from isogloss import layout
from isogloss.audit.graph import ALTERED, BUNDLED, MODEL, OK, OUTDATED, RESULT, USER, File, Graph, Run
from isogloss.engine.dag import Jobs
from isogloss.engine.staleness import changed_setting, was_edited
from isogloss.errors import UserError
from isogloss.store import results, snapshots
from isogloss.store.hashes import content_hash, sha256
from isogloss.store.job import Job
from isogloss.store.matrices import is_refuted
from isogloss.store.migrate import in_todays_terms, was_misread
from isogloss.store.pins import is_lost_folder, named_sources
from isogloss.store.records import read_record
from isogloss.study.config import Study
from isogloss.study.loading import load_settings
from isogloss.study.origins import own_files

NOT_IN_STUDY = "no longer part of the study"


class Change(NamedTuple):
    note: str
    by_upgrade: bool = False  # true if isogloss has changed, and the study has not


@dataclass
class Currency:
    differences: dict[Run, Change] = field(default_factory=dict)
    # Jobs that cannot be compared, because their files are absent.
    unknown: list[Run] = field(default_factory=list)
    edited: set[str] = field(default_factory=set)  # rules whose code was edited


def todays_jobs() -> Jobs | None:
    try:
        return Jobs.read(load_settings())
    except UserError:
        return None


def _follow_renames(run: Run, job: Job) -> str | None:
    """Return a note if the config now names a different input file. A renamed file is not different."""
    for role, name in job.files.items():
        file, path = run.inputs.get(role), Path(name)
        if file and file.kind == USER and file.path.resolve() != path.resolve() and os.access(path, os.R_OK):
            if sha256(path) != file.sha256:
                file.mark(OUTDATED, f"the config now names {path}")
                return f"the config now names {path}"
            file.path = path if not os.path.exists(file.path) else file.path
    return None


def _difference(job: Job, run: Run) -> Change | None:
    record = in_todays_terms(run.record, job)
    if run.is_partial:  # a partial report lists what it lacks, so that is no difference
        record = record | {"settings": record["settings"] | {"unfinished": job.settings["unfinished"]}}
    if replaced := _follow_renames(run, job):
        return Change(replaced)
    if name := changed_setting(job, record):
        return Change(f"the setting `{name}` of {run.step} has changed")
    if record["version"] != job.version:
        return Change(f"this isogloss has version {job.version} of {run.step}", by_upgrade=True)
    if was_misread(run.record):
        return Change(f"earlier releases ran this architecture wrongly in {run.step}", by_upgrade=True)
    if is_refuted(run.record):
        return Change("the unembedding that was used is not that of the model's whole, verified files")
    if {*job.files, *job.inputs} != set(record["inputs"]) and not run.is_partial:
        return Change(f"{run.step} would now read other files")
    if not (layout.EXPORT_NOTE.exists() or all(map(read_record, job.after))):  # an export leaves those out
        return Change("its model has not passed this isogloss's inspection", by_upgrade=True)
    return None


def _lacks_its_folder(job: Job, run: Run) -> bool:
    """Return whether the job's model or tokenizer is in a folder that is not here, or may not be read."""
    today, then = named_sources(job.settings), named_sources(run.record["settings"])
    return any(_is_out_of_reach(job, today[prefix], then[prefix]) for prefix in today.keys() & then.keys())


def _is_out_of_reach(job: Job, today: Mapping[str, Any], then: Mapping[str, Any]) -> bool:
    if not (then.get("local") and today["source"]):
        return False
    if today["local"]:
        return not job.files or not all(os.access(path, os.R_OK) for path in job.files.values())
    return today["source"] == then["source"] or is_lost_folder(today["source"], today["revision"])


def _reads_a_folder_of(run: Run, fetches: list[Run]) -> bool:
    """Return whether the job read the chat template of a model that one of these jobs fetched."""
    return run.step == "chat_template" and run.inputs["checkpoint"].maker in fetches


def compare_with_today(graph: Graph, jobs: Jobs) -> Currency:
    found = Currency()
    for run in graph.runs.values():
        job = jobs.maker(run.output)
        if job is None:
            found.differences[run] = Change(NOT_IN_STUDY)
        elif not job.readable or _lacks_its_folder(job, run) or _reads_a_folder_of(run, found.unknown):
            found.unknown.append(run)
        elif difference := _difference(job, run):
            found.differences[run] = difference
        elif was_edited(job, run.record):
            found.edited.add(job.rule)
    return found


def _shown(value: Any) -> str:
    return "absent" if value is None else json.dumps(value, ensure_ascii=False).replace('"', "")


def _differing_settings(then: Any, now: Any, *key: str) -> Iterator[tuple[str, Any, Any]]:
    """Yield the dotted name and both values of each setting that differs. An absent one is None."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then | now:
            yield from _differing_settings(then.get(name), now.get(name), *key, name)
    elif then != now:
        yield ".".join(key), then, now


def changes_since(run: Run, study: Study) -> list[str]:
    """Describe how today's settings and data differ from those in the job's snapshot, if it has one."""
    snapshot = snapshots.read(snapshots.snapshot_behind(run.record))
    if snapshot is None:
        return []
    then, variant = load_settings((results.FILES / snapshot.config).read_bytes()), run.record.get("variant")
    if variant:
        then, study = then.varied[variant], study.varied.get(variant, study)
    before, after = (each.model_dump(exclude={"slurm", "variants", "reuse"}) for each in (then, study))
    changes = [
        f"`{name}` was {_shown(old)}, and is {_shown(new)}"
        for name, old, new in _differing_settings(before, after)
    ]
    return changes + [
        f"{name} has changed" if os.path.isfile(path) else f"{name} is gone"
        for name, path in own_files(then).items()
        if not os.access(path, os.R_OK) or content_hash(path) != snapshot.files[name]
    ]


def _change(file: File) -> Change | None:
    changed = file.state == OUTDATED or (file.state == ALTERED and file.kind in (USER, MODEL))
    return Change(f"{file.name} has changed", by_upgrade=file.kind == BUNDLED) if changed else None


def mark_outdated(graph: Graph, differences: dict[Run, Change]) -> None:
    """Mark as out of date the results of the jobs in `differences`, and everything made from them."""
    reasons: dict[Run | None, Change] = {}
    for run in graph.runs.values():
        found = [differences.get(run)]
        for file in run.inputs.values():
            found += [reasons.get(file.maker), _change(file)]
        if reason := min(filter(None, found), key=lambda each: each.by_upgrade, default=None):
            reasons[run] = reason
    for file in graph.files.values():
        if file.kind == RESULT and file.state == OK and (file.maker in reasons or file.is_displaced):
            note, file.by_upgrade = reasons.get(file.maker, Change("it is no longer in its place"))
            file.mark(OUTDATED, note)
