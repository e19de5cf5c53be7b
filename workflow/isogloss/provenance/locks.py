"""One run to a study, and one job to a key. The system lifts these locks when their process ends."""

import errno
import fcntl
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from isogloss import layout
from isogloss.errors import UserError

_HELD = "ISOGLOSS_HOLDS"  # tells the Snakemake that `isogloss run` starts that the lock is its own


def in_use() -> UserError:
    return UserError(
        "Another run is using this study, or one was killed. Wait for it to end. If it was killed, "
        "wait for any of its jobs in the queue, then:\n"
        f"  isogloss run -d {shlex.quote(os.getcwd())} -- --unlock"
    )


@contextmanager
def _locked(path: Path, byte: int, mode: int) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.lockf(file, mode, 1, byte)
        except OSError as error:  # any other error is that of a file system without locks, as Lustre may be
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise in_use() from None
        yield


@contextmanager
def study_lock() -> Iterator[None]:
    """Snakemake's own lock covers only its targets' files. But it outlives a killed run, so it counts too."""
    if os.environ.get(_HELD) == os.getcwd():
        yield
        return
    with _locked(layout.STUDY_LOCK, 0, fcntl.LOCK_EX | fcntl.LOCK_NB):
        if any(layout.LOCKS.glob("*")):
            raise in_use()
        os.environ[_HELD] = os.getcwd()
        try:
            yield
        finally:
            del os.environ[_HELD]


@contextmanager
def key_lock(key: str) -> Iterator[None]:
    """Waits for any other job that is computing this key, so that its result can be used."""
    with _locked(layout.KEY_LOCKS, int(key[:7], 16), fcntl.LOCK_EX):
        yield
