"""SHA-256 of files. A pointer file has the hash of the matrix file that it replaces."""

import hashlib
from functools import partial
from pathlib import Path

from isogloss.storage.remembered import LARGE_BYTES, remembered_hash
from isogloss.storage.stand_ins import MOST_BYTES, StandIn

__all__ = ["LARGE_BYTES", "bytes_hash", "content_hash", "sha256"]


def sha256(path: Path | str) -> str:
    with open(path, "rb") as file:
        if stand_in := StandIn.decoded(file.read(MOST_BYTES)):
            return stand_in.sha256
        file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()


def bytes_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def content_hash(path: Path | str) -> str | None:
    """Return the file's hash, or None if there is no such file. Hashes of large files are cached."""
    try:
        return remembered_hash(path, partial(sha256, path))
    except (FileNotFoundError, NotADirectoryError):
        return None
