"""SHA-256 of files. Those of large files are remembered between launches."""

import hashlib
import json
import os
from pathlib import Path

_REMEMBER_FROM_BYTES = 1 << 20


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Hashes:
    """Hashes for one launch. The change time, unlike the modification time, cannot be set back."""

    def __init__(self, memory: Path) -> None:
        self._memory = memory
        self._seen: dict[Path, str | None] = {}
        self._remembered: dict[str, list[str]] = json.loads(memory.read_text()) if memory.exists() else {}

    def of(self, path: Path) -> str | None:
        """The file's hash, or None where there is no such file."""
        if path not in self._seen:
            self._seen[path] = self._look_up(path) if path.is_file() else None
        return self._seen[path]

    def _look_up(self, path: Path) -> str:
        status = path.stat()
        if status.st_size < _REMEMBER_FROM_BYTES:
            return sha256(path)
        stamp = f"{status.st_size} {status.st_ctime_ns} {status.st_mtime_ns} {status.st_ino}"
        if self._remembered.get(str(path), [None])[0] != stamp:
            self._remembered[str(path)] = [stamp, sha256(path)]
            self._save()
        return self._remembered[str(path)][1]

    def _save(self) -> None:
        self._memory.parent.mkdir(parents=True, exist_ok=True)
        draft = self._memory.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(self._remembered))
        draft.replace(self._memory)
