"""Finds a result in the stores of the studies under `reuse:`, and copies it here. Those are only read."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from isogloss import layout
from isogloss.errors import UserError
from isogloss.storage.drafts import drafting
from isogloss.store import results
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import content_hash
from isogloss.store.job import Job
from isogloss.store.lineage import OPTIONAL_DOWNLOADS, downloads, fetched_models
from isogloss.store.matrices import is_void
from isogloss.store.migrate import as_of_today, is_format_1, is_migrated
from isogloss.store.pins import commit_file, named_sources
from isogloss.store.records import Record, kept_outputs


def reuse_fault(study: Path) -> str | None:
    """Return why the results of this study cannot all be used, if there is such a reason."""
    is_readable = os.access(study / layout.STORE, os.R_OK | os.X_OK)
    if (is_readable or os.path.isdir(study / layout.CACHE / "models")) and not is_migrated(study):
        return (
            "which an earlier isogloss made, so some or all of its results cannot be read. "
            "One `isogloss run fetch` there fixes that."
        )
    return None if is_readable else f"where there is no {layout.STORE}/ that you may read."


def _files(record: Record) -> dict[Path, str]:
    """Return the hash of each file that goes with a result. The audit checks its downloads too."""
    stored = {results.FILES / each["sha256"]: each["sha256"] for each in kept_outputs(record)}
    return stored | {Path(path): checksum for path, checksum in downloads(record["settings"]).items()}


def _commits(job: Job, record: Record) -> Iterator[tuple[Path, str]]:
    """Yield the pin file and the commit of each Hub model that the job fetched."""
    for model in fetched_models(record):
        asked = {prefix: named["revision"] for prefix, named in named_sources(job.settings).items()}
        for prefix, part in Checkpoint.of(model).by_prefix().items():
            if part.commit:
                yield commit_file(part.source, asked.get(prefix)), part.commit


def _has_own_warnings(job: Job, record: Record) -> bool:
    """Return whether the record warns of the other study's network, or names that study's files."""
    said = " ".join([*record.get("warnings", ()), *record.get("corrections", ())])
    files = {entry["path"] for entry in record["inputs"].values() if entry["origin"] == "user"}
    parts = (part for model in record["models"].values() for part in Checkpoint.of(model).parts())
    theirs = files.difference(job.files.values()) | {part.source for part in parts if not part.commit}
    return bool(said) and (job.step in OPTIONAL_DOWNLOADS or any(path in said for path in theirs))


def _suits(job: Job, key: str, record: Record) -> bool:
    """Return whether another study's result is the one that this job would compute here."""
    if not (record["step"] == job.step if is_format_1(record) else as_of_today(record)["key"] == key):
        return False
    is_pinned_alike = all(results.read_hash(path) in (None, each) for path, each in _commits(job, record))
    return is_pinned_alike and not _has_own_warnings(job, record)


def _stored(key: str, study: Path = Path()) -> Record | None:
    record = results.find(key, study)
    return None if record and is_void(record) else record


def _offers(job: Job, key: str) -> Iterator[tuple[Path, Record]]:
    for study in map(Path, job.reuse):
        with suppress(OSError, UserError):  # it is unreadable, or a newer isogloss wrote it
            record = _stored(key, study)
            if (
                record
                and _suits(job, key, record)
                and all(
                    checksum in map(content_hash, (path, study / path))
                    for path, checksum in _files(record).items()
                )
            ):
                yield study, record


def find(job: Job, key: str) -> Record | None:
    """Return the record of the job's key, if this study's store or another's has its result undamaged."""
    return _stored(key) or next((record for _, record in _offers(job, key)), None)


def _copy(source: Path, target: Path, checksum: str) -> bool:
    """Copy the file if needed, and return whether `target` has this hash. A link would alter the source."""
    if content_hash(target) != checksum:
        with suppress(FileNotFoundError), drafting(target) as draft:  # it may just have been freed
            shutil.copyfile(source, draft)
    return content_hash(target) == checksum


def obtain(job: Job, key: str) -> Record | None:
    """Return what `find` does, after copying the result into this study's store if only another has it."""
    if record := _stored(key):
        return record
    for study, record in _offers(job, key):
        if all(_copy(study / path, path, checksum) for path, checksum in _files(record).items()):
            for path, commit in _commits(job, record):
                if results.read_hash(study / path) == commit:
                    results.write_hash(path, commit)
            results.enter(key, record)
            return record
    return None
