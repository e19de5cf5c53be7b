"""Every result that the study has computed, under its key. The rest of results/ is a view of it.

`records/<checksum>.json` is each record ever written, `keys/<key>` names the one that computed the key, and
`files/<SHA-256>` holds a file's bytes.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from isogloss import layout
from isogloss.model.checkpoint import Checkpoint
from isogloss.model.pins import remember_folders
from isogloss.provenance.hashes import LARGE_BYTES, bytes_hash, content_hash
from isogloss.provenance.job import Job
from isogloss.provenance.lineage import describe_inputs, fetched_models, lineage
from isogloss.provenance.records import (
    FORMAT_VERSION,
    Record,
    load_record,
    save_record,
    with_checksum,
    write_record,
)
from isogloss.provenance.upgrade import is_checked
from isogloss.storage.drafts import drafting

_KEYS, _RECORDS, FILES = (layout.STORE / name for name in ("keys", "records", "files"))


def read_hash(path: Path) -> str | None:
    """From a file that holds one and nothing else. None where it is absent or damaged."""
    with suppress(FileNotFoundError, ValueError):
        return bytes.fromhex(path.read_text()).hex() or None
    return None


def write_hash(path: Path, checksum: str) -> None:
    with drafting(path) as draft:
        draft.write_text(checksum)


def holds(checksum: str) -> bool:
    """The bytes of that hash, undamaged."""
    return content_hash(FILES / checksum) == checksum


def add(content: bytes) -> str:
    if not holds(checksum := bytes_hash(content)):
        with drafting(FILES / checksum) as draft:
            draft.write_bytes(content)
    return checksum


def record_file(checksum: str | None) -> Path:
    return _RECORDS / f"{checksum}.json"


def recall(checksum: str | None) -> Record | None:
    return load_record(record_file(checksum))


def remember(record: Record) -> None:
    if recall(record["checksum"]) is None:
        save_record(record_file(record["checksum"]), record)
    for model in fetched_models(record):
        remember_folders(Checkpoint.of(model))


def index(key: str, record: Record) -> None:
    """Lets one more key lead to a stored record, unless it leads to one already."""
    if not read_hash(_KEYS / key):
        write_hash(_KEYS / key, record["checksum"])


def keyed_records() -> list[Record]:
    return [record for path in _KEYS.glob("[!.]*") if (record := recall(read_hash(path)))]


def every_record() -> Iterator[Record]:
    return filter(None, map(load_record, _RECORDS.glob("[!.]*.json")))


def is_linked(output: str, size: int) -> bool:
    """People edit tables and small files, so only large intermediates share their bytes with the store."""
    return size >= LARGE_BYTES and Path(output).is_relative_to(layout.CACHE)


def hand_out(checksum: str, output: str) -> None:
    held = FILES / checksum
    with drafting(Path(output)) as draft:
        if is_linked(output, held.stat().st_size):
            with suppress(OSError):
                return os.link(held, draft)
            with suppress(OSError):
                return os.symlink(os.path.relpath(held.resolve(), draft.parent.resolve()), draft)
        shutil.copyfile(held, draft)
        return None


def _take_in(checksum: str, output: str) -> None:
    held, linked = FILES / checksum, is_linked(output, os.path.getsize(output))
    if not holds(checksum):
        with drafting(held) as draft:
            with suppress(OSError):
                if linked:
                    os.link(os.path.realpath(output), draft)
            if not draft.exists():
                shutil.copyfile(output, draft)
    if linked and not held.samefile(output):
        hand_out(checksum, output)


def find(key: str) -> Record | None:
    """The key's record, if the store has all its outputs undamaged."""
    record = recall(read_hash(_KEYS / key))
    return record if record and all(holds(each["sha256"]) for each in record["outputs"].values()) else None


def has(key: str, record: Record) -> bool:
    """Far quicker than `find`, and blind to damage."""
    files = (FILES / each["sha256"] for each in record["outputs"].values())
    return all(path.exists() for path in (_KEYS / key, record_file(record["checksum"]), *files))


def keep(key: str, record: Record) -> None:
    """The record's outputs must be in place."""
    for each in record["outputs"].values():
        _take_in(each["sha256"], each["path"])
    remember(record)
    write_hash(_KEYS / key, record["checksum"])  # last, so that a killed job leaves no entry


def _named(entries: Mapping[str, Record]) -> set[tuple[str, str]]:
    return {(entry["path"], entry["sha256"]) for entry in entries.values()}


def restore(job: Job, key: str, record: Record) -> Record:
    """Puts stored outputs in the job's places. Their record changes only where the files' names must."""
    for name, path in job.outputs.items():
        hand_out(record["outputs"][name]["sha256"], path)
    inputs, upstream = describe_inputs(job)
    outputs = {name: record["outputs"][name] | {"path": path} for name, path in job.outputs.items()}
    behind = lineage(job, inputs, upstream, job.outputs)
    named = (_named(record["inputs"]), _named(record["outputs"]), record["models"])
    if named != (_named(inputs), _named(outputs), behind["models"]):
        record = record | {
            "format_version": FORMAT_VERSION,
            "version": job.version,
            "checked": is_checked(record),
        }
        record |= {"key": key, "variant": job.variant, "wildcards": job.wildcards, "settings": job.settings}
        record |= {"inputs": inputs, "outputs": outputs, **behind}
        remember(record := with_checksum(record))
    for path in job.outputs.values():
        write_record(path, record)
    return record
