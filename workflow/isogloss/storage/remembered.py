"""Caches the hashes of large files between launches."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from isogloss import layout
from isogloss.storage.drafts import drafting

LARGE_BYTES = 1 << 20
_KNOWN: dict[tuple[int, str], str] = {}  # for a study that this process cannot write to


def _sealed(stamp: str, checksum: str) -> str:
    return checksum + hashlib.sha256(f"{stamp} {checksum}".encode()).hexdigest()


def remembered_hash(path: Path | str, compute: Callable[[], str], part: str = "") -> str:
    """Return the hash that `compute` gives for this file, or for the named `part` of it, from a cache.

    A cached hash is valid while the file's change time is the same, since that cannot be set back. A cache
    that is damaged or cannot be written only costs time.
    """
    status = os.stat(path)
    if status.st_size < LARGE_BYTES:
        return compute()
    stamp = f"{status.st_ino} {status.st_size} {status.st_ctime_ns} {status.st_mtime_ns}{part}"
    if known := _KNOWN.get((status.st_dev, stamp)):
        return known
    memory = layout.REMEMBERED_HASHES / f"{status.st_ino}-{status.st_size}{part}"
    with suppress(OSError, ValueError):
        remembered = memory.read_text()
        if remembered == _sealed(stamp, remembered[:64]):
            return remembered[:64]
    checksum = _KNOWN[status.st_dev, stamp] = compute()
    with suppress(OSError), drafting(memory) as draft:
        draft.write_text(_sealed(stamp, checksum))
    return checksum
