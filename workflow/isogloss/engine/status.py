"""The status file of a run, which any terminal on any login node can read.

The *controller* is the `isogloss run` process. It rewrites the file every few seconds, so a file that has
stopped changing shows that a controller on another machine is dead.
"""

import json
import os
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from isogloss import layout
from isogloss.engine.failures import Failure
from isogloss.engine.slurm.queue import CONTROLLER, Submission, submissions
from isogloss.storage.drafts import drafting

IDLE, RUNNING, FINISHED, FAILED = "idle", "running", "finished", "failed"
SECONDS_BETWEEN_WRITES, _LONGEST_SILENCE = 2, 20


@dataclass
class Status:
    state: str = IDLE
    note: str = ""  # how it ended
    done: int = 0
    total: int = 0  # all jobs that the targets need, including those that were already current
    waiting: list[dict[str, str]] = field(default_factory=list)  # jobs to be launched again
    failed: list[dict[str, str]] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    config: str = ""  # its hash
    on_cluster: bool = False
    is_batch_job: bool = False  # whether the controller is a SLURM job
    log: str | None = None  # of a detached controller
    folder: str = field(default_factory=os.getcwd)
    host: str = field(default_factory=socket.gethostname)
    user: int = field(default_factory=os.getuid)
    pid: int = field(default_factory=os.getpid)
    # The process's start time, because pids are reused.
    born: float = field(default_factory=lambda: psutil.Process().create_time())
    written: float = 0
    restarts: int = 0  # how many batch controllers in a row have died early

    @classmethod
    def read(cls) -> "Status | None":
        """Return what the last run in this folder has written. A copied study's file does not count."""
        with suppress(OSError, ValueError, TypeError):
            status = cls(**json.loads(layout.STATUS.read_bytes()))
            return status if status.folder == os.getcwd() else None
        return None

    def write(self) -> None:
        self.written = time.time()
        with drafting(layout.STATUS) as draft:
            draft.write_text(json.dumps(vars(self)))

    def add_failure(self, failure: Failure) -> None:
        entry = {"job": failure.job, "cause": failure.cause, "log": str(failure.log.absolute())}
        self.failed = [*(each for each in self.failed if each["job"] != failure.job), entry]

    def process(self) -> psutil.Process | None:
        """Return the controller's process, if it is on this machine and has not ended."""
        with suppress(psutil.Error):
            found = psutil.Process(self.pid)
            if self.host == socket.gethostname() and abs(found.create_time() - self.born) < 2:
                return None if found.status() == psutil.STATUS_ZOMBIE else found
        return None

    def is_alive(self, queue: list[Submission] | None = None) -> bool:
        """Return whether the controller runs or is queued. SLURM is asked unless its `queue` is given."""
        if self.state != RUNNING:
            return False
        if self.is_batch_job:
            queue = submissions(self.user) if queue is None else queue
            # If SLURM does not answer, assume that the controller is alive: it may be waiting in the queue.
            return queue is None or any(each.label == CONTROLLER and each.is_live for each in queue)
        if self.host == socket.gethostname():
            return self.process() is not None
        return time.time() - self.written < _LONGEST_SILENCE

    def has_left_the_locks(self) -> bool:
        """Return whether Snakemake's lock files came from this run, and can be removed once it ends."""
        return all(
            path.stat().st_mtime < self.written + 3 * _LONGEST_SILENCE for path in layout.LOCKS.glob("*")
        )
