"""A snapshot is the config and the user's own files as they were at a launch.

The audit uses it to make an old figure again. It lies in the store, where `snapshots/<checksum>` names the
snapshot behind the record of that checksum.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from isogloss import layout
from isogloss.store import results
from isogloss.store.records import FORMAT_VERSION, Record

_NOTES = layout.STORE / "snapshots"


class Snapshot(NamedTuple):
    config: str  # its hash
    files: dict[str, str]  # each file's hash, by its name in the config


def take(config: bytes, files: Mapping[str, Path]) -> str:
    """Store the config and these files, and return the checksum of their snapshot."""
    snapshot = Snapshot(
        results.add(config), {name: results.add(path.read_bytes()) for name, path in files.items()}
    )
    return results.add(json.dumps({"format_version": FORMAT_VERSION, **snapshot._asdict()}).encode())


def read(checksum: str | None) -> Snapshot | None:
    if not (checksum and results.holds(checksum)):
        return None
    stored = json.loads((results.FILES / checksum).read_bytes())
    return Snapshot(stored["config"], stored["files"]) if results.holds(stored["config"]) else None


def note(record: Record, snapshot: str | None) -> None:
    """Note that a table or figure was made under this snapshot, unless an earlier one is noted already."""
    path, output = _NOTES / record["checksum"], next(iter(record["outputs"].values()))["path"]
    if snapshot and not Path(output).is_relative_to(layout.CACHE) and not results.read_hash(path):
        results.write_hash(path, snapshot)


def snapshot_behind(record: Record) -> str | None:
    checksum = results.read_hash(_NOTES / record["checksum"])
    return checksum if read(checksum) else None
