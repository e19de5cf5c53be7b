"""Keeps every result that the study has computed, under its key. The rest of results/ is a view of these.

`records/<checksum>.json` is each record ever written, `keys/<key>` names the record of the job that computed
that key, and `files/<SHA-256>` holds a file's bytes.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from isogloss import layout
from isogloss.storage.drafts import drafting
from isogloss.storage.stand_ins import StandIn
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.deleted import note_checkpoint
from isogloss.store.hashes import LARGE_BYTES, bytes_hash, content_hash
from isogloss.store.lineage import fetched_models
from isogloss.store.pins import remember_folders
from isogloss.store.records import (
    Record,
    kept_outputs,
    load_record,
    save_record,
)

_KEYS, _RECORDS, FILES = (layout.STORE / name for name in ("keys", "records", "files"))


def read_hash(path: Path) -> str | None:
    """Return the hash that a small file holds, or None if the file is absent or damaged."""
    with suppress(FileNotFoundError, ValueError):
        return bytes.fromhex(path.read_text()).hex() or None
    return None


def write_hash(path: Path, checksum: str) -> None:
    with drafting(path) as draft:
        draft.write_text(checksum)


def holds(checksum: str) -> bool:
    """Return whether the store has an undamaged file with this hash."""
    return content_hash(FILES / checksum) == checksum


def add(content: bytes) -> str:
    """Store these bytes, and return their hash."""
    if not holds(checksum := bytes_hash(content)):
        with drafting(FILES / checksum) as draft:
            draft.write_bytes(content)
    return checksum


def record_file(checksum: str | None) -> Path:
    return _RECORDS / f"{checksum}.json"


def recall(checksum: str | None) -> Record | None:
    """Return the stored record that has this checksum, if there is one."""
    return load_record(record_file(checksum))


def remember(record: Record) -> None:
    """Store a record without its files, so that its result can always be traced."""
    if recall(record["checksum"]) is None:
        save_record(record_file(record["checksum"]), record)
    for model in fetched_models(record):
        remember_folders(Checkpoint.of(model))


def index(key: str, record: Record) -> None:
    """Point this key at a stored record, unless it already points at one."""
    if not read_hash(_KEYS / key):
        write_hash(_KEYS / key, record["checksum"])


def forget(key: str) -> None:
    """Remove this key, so that its job computes again. Its record stays."""
    (_KEYS / key).unlink(missing_ok=True)


def keyed_records() -> list[Record]:
    return [record for path in _KEYS.glob("[!.]*") if (record := recall(read_hash(path)))]


def every_record() -> Iterator[Record]:
    return filter(None, map(load_record, _RECORDS.glob("[!.]*.json")))


def is_linked(output: str, size: int) -> bool:
    """Return whether an output is linked to the store instead of copied.

    Only large intermediates are, because people edit tables and small files.
    """
    return size >= LARGE_BYTES and Path(output).is_relative_to(layout.CACHE)


def hand_out(checksum: str, output: str) -> None:
    """Put the stored file that has this hash at the path `output`, as a link or as a copy."""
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
    # A full matrix replaces a pointer file, which works only for models whose files hold that matrix.
    if not holds(checksum) or (StandIn.read(held) and not StandIn.read(Path(output))):
        with drafting(held) as draft:
            with suppress(OSError):
                if linked:
                    os.link(os.path.realpath(output), draft)
            if not draft.exists():
                shutil.copyfile(output, draft)
    if linked and not held.samefile(output):
        hand_out(checksum, output)


def find(key: str, study: Path = Path()) -> Record | None:
    """Return the record of this key, if the study's store has all of its outputs undamaged."""
    record = load_record(study / record_file(read_hash(study / _KEYS / key)))
    hashes = [each["sha256"] for each in kept_outputs(record)] if record else []
    return record if all(content_hash(study / FILES / each) == each for each in hashes) else None


def has(key: str, record: Record) -> bool:
    """Return whether the key, its record and its files exist. Unlike `find`, it checks no hashes."""
    files = (FILES / each["sha256"] for each in kept_outputs(record))
    return all(path.exists() for path in (_KEYS / key, record_file(record["checksum"]), *files))


def keep(key: str, record: Record) -> None:
    """Store a finished job under its key. The record's outputs must be in their places."""
    for each in kept_outputs(record):
        _take_in(each["sha256"], each["path"])
    enter(key, record)


def enter(key: str, record: Record) -> None:
    """Store a record under its key. The store must have its files."""
    remember(record)
    note_checkpoint(record)
    write_hash(_KEYS / key, record["checksum"])  # last, so that a killed job leaves no entry
