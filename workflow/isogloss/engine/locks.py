"""Locks that allow one run per study, and one job per key, at a time. A lock ends with its process."""

import errno
import fcntl
import os
import shlex
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from isogloss import layout
from isogloss.errors import UserError

HELD = "ISOGLOSS_HOLDS"  # tells the Snakemake started by `isogloss run` that it inherits the lock
_SECONDS_TO_END = 3  # time for the jobs of a just-interrupted run to exit


def in_use() -> UserError:
    return UserError(
        "Another run is using this study, or Snakemake or a job from one is still running. "
        "`isogloss status` says how it is doing, and `isogloss stop` ends it."
    )


def left_locked() -> UserError:
    return UserError(
        "A run in this study was killed, or is going on a machine whose locks this one cannot see. "
        "If it is no longer going:\n"
        f"  isogloss stop -d {shlex.quote(os.getcwd())}"
    )


@contextmanager
def _locked(path: Path, byte: int, mode: int, patience: float = 0) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as file:
        deadline = time.monotonic() + patience
        while True:
            try:
                fcntl.lockf(file, mode, 1, byte)
            except OSError as error:  # other errors mean that the file system has no locks, as on some Lustre
                if error.errno in (errno.EAGAIN, errno.EACCES):
                    if time.monotonic() >= deadline:
                        raise in_use() from None
                    time.sleep(0.1)
                    continue
            break
        yield


def work_lock() -> AbstractContextManager[None]:
    """Return the lock that Snakemake and each job share, since they may outlive the run that started them."""
    return _locked(layout.WORK_LOCK, 0, fcntl.LOCK_SH)


def _is_inherited() -> bool:
    owner, _, folder = os.environ.get(HELD, "").partition(" ")
    try:
        return folder == os.getcwd() and os.getpgid(int(owner)) >= 0
    except ProcessLookupError:  # that run was killed, and its lock is free
        return False


@contextmanager
def controller_lock(patience: float = 0) -> Iterator[None]:
    """Take the lock of the single process that may direct work on the study, or refuse if it is taken."""
    with _locked(layout.STUDY_LOCK, 0, fcntl.LOCK_EX | fcntl.LOCK_NB, patience):
        os.environ[HELD] = f"{os.getpid()} {os.getcwd()}"
        try:
            yield
        finally:
            del os.environ[HELD]


def require_no_work(unlocking: bool) -> None:
    """Refuse if a Snakemake or a job still works on the study. With `unlocking`, remove Snakemake's locks.

    Snakemake's locks are plain files. They outlive a killed run, but they also reveal a run on a machine
    whose fcntl locks this one cannot see.
    """
    with _locked(layout.WORK_LOCK, 0, fcntl.LOCK_EX | fcntl.LOCK_NB, _SECONDS_TO_END):
        if any(layout.LOCKS.glob("*")) and not unlocking:
            raise left_locked()
        remove_snakemakes_locks()


def remove_snakemakes_locks() -> None:
    for path in layout.LOCKS.glob("*"):
        path.unlink()


@contextmanager
def study_lock(unlocking: bool = False) -> Iterator[None]:
    """Hold the study for plain Snakemake or a command that changes it, or refuse if it is in use."""
    if _is_inherited():
        with work_lock():
            yield
        return
    with controller_lock():
        require_no_work(unlocking)
        yield


@contextmanager
def key_lock(key: str) -> Iterator[None]:
    """Wait for any other job that is computing this key, so that its result can be reused."""
    with _locked(layout.KEY_LOCKS, int(key[:7], 16), fcntl.LOCK_EX):
        yield
