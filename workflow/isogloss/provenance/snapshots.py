"""The config and the user's own files as they were at a launch, which is the way back to its results.

A snapshot lies in the store, and `snapshots/<checksum>` there names the one behind a public result's record.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from isogloss import layout
from isogloss.provenance import store
from isogloss.provenance.records import FORMAT_VERSION, Record

_NOTES = layout.STORE / "snapshots"


class Snapshot(NamedTuple):
    config: str  # its hash
    files: dict[str, str]  # the hash of each, under the config's name for it


def take(config: bytes, files: Mapping[str, Path]) -> str:
    snapshot = Snapshot(
        store.add(config), {name: store.add(path.read_bytes()) for name, path in files.items()}
    )
    return store.add(json.dumps({"format_version": FORMAT_VERSION, **snapshot._asdict()}).encode())


def read(checksum: str | None) -> Snapshot | None:
    if not (checksum and store.holds(checksum)):
        return None
    stored = json.loads((store.FILES / checksum).read_bytes())
    return Snapshot(stored["config"], stored["files"]) if store.holds(stored["config"]) else None


def note(record: Record, snapshot: str | None) -> None:
    """That the record follows from the snapshot. The first one stays."""
    path, output = _NOTES / record["checksum"], next(iter(record["outputs"].values()))["path"]
    if snapshot and not Path(output).is_relative_to(layout.CACHE) and not store.read_hash(path):
        store.write_hash(path, snapshot)


def snapshot_behind(record: Record) -> str | None:
    checksum = store.read_hash(_NOTES / record["checksum"])
    return checksum if read(checksum) else None


def differing_settings(then: Any, now: Any, *key: str) -> Iterator[tuple[str, Any, Any]]:
    """Each setting's dotted name, and its two values. None stands for one that is not there."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then | now:
            yield from differing_settings(then.get(name), now.get(name), *key, name)
    elif then != now:
        yield ".".join(key), then, now
