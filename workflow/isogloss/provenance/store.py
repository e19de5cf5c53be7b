"""Every result that the study has computed, under its key. The rest of results/ is a view of it.

`keys/<key>.json` is a job's record, and `files/<SHA-256>` holds an output's bytes.
"""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from isogloss import layout
from isogloss.provenance.hashes import LARGE_BYTES, content_hash
from isogloss.provenance.job import Job
from isogloss.provenance.lineage import describe_inputs, lineage
from isogloss.provenance.records import FORMAT_VERSION, Record, load_record, save_record, write_record
from isogloss.provenance.upgrade import is_checked
from isogloss.storage.drafts import drafting

_KEYS, _FILES = layout.STORE / "keys", layout.STORE / "files"


def _entry(key: str) -> Path:
    return _KEYS / f"{key}.json"


def _place(source: Path, target: Path, output: str) -> None:
    """People edit tables and small files, so only large intermediates share their bytes with the store."""
    with drafting(target) as draft:
        if Path(output).is_relative_to(layout.CACHE) and source.stat().st_size >= LARGE_BYTES:
            with suppress(OSError):
                os.link(source, draft)
                return
        shutil.copyfile(source, draft)


def find(key: str) -> Record | None:
    """The key's record, if the store has all its outputs undamaged."""
    record = load_record(_entry(key))
    hashes = [each["sha256"] for each in record["outputs"].values()] if record else []
    return record if all(content_hash(_FILES / each) == each for each in hashes) else None


def has(key: str, record: Record) -> bool:
    """Far quicker than `find`, and blind to damage."""
    return _entry(key).exists() and all(
        (_FILES / each["sha256"]).exists() for each in record["outputs"].values()
    )


def keep(key: str, record: Record) -> None:
    """The record's outputs must be in place."""
    for each in record["outputs"].values():
        _place(Path(each["path"]), _FILES / each["sha256"], each["path"])
    save_record(_entry(key), record)  # last, so that a killed job leaves no entry


def _paths(entries: Mapping[str, Record]) -> set[str]:
    return {entry["path"] for entry in entries.values()}


def restore(job: Job, key: str, record: Record) -> None:
    """Puts stored outputs in the job's places. Their record changes only where its paths must."""
    for name, path in job.outputs.items():
        _place(_FILES / record["outputs"][name]["sha256"], Path(path), path)
    inputs, upstream = describe_inputs(job)
    if (_paths(record["inputs"]), _paths(record["outputs"])) != (_paths(inputs), set(job.outputs.values())):
        outputs = {name: record["outputs"][name] | {"path": path} for name, path in job.outputs.items()}
        record = record | {
            "format_version": FORMAT_VERSION,
            "version": job.version,
            "checked": is_checked(record),
        }
        record |= {"key": key, "wildcards": job.wildcards, "settings": job.settings}
        record |= {"inputs": inputs, "outputs": outputs, **lineage(job, inputs, upstream, job.outputs)}
    for path in job.outputs.values():
        write_record(path, record)
