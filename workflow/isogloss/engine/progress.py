"""Follows one launch through Snakemake's events: how far it is, what failed, and how it ended."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from isogloss.engine.caches import UNSEEN_MODEL
from isogloss.engine.dag import Jobs
from isogloss.engine.downloads import dropping
from isogloss.engine.events import Event, signal_tree
from isogloss.engine.failures import LATER, Failure, describe_job, explain_failure
from isogloss.engine.slurm.watcher import Watcher
from isogloss.engine.status import Status
from isogloss.engine.time_left import TimeLeft
from isogloss.names import counted
from isogloss.store.job import Job

# Snakemake's generic failure messages. They are hidden, since each failed job's own cause is shown.
_ECHOES = ("Exiting because a job", "At least one job did not", "Job failed, going on", "RuleException")


class Listener(Protocol):
    """Shows a run to its user."""

    def tell(self, message: str) -> None: ...
    def complain(self, message: str) -> None: ...
    def fail(self, failure: Failure) -> None: ...
    def advance(self, progress: "LaunchProgress", latest: str) -> None: ...


class LaunchProgress:
    def __init__(self, jobs: Jobs, due: list[Job], listener: Listener, status: Status) -> None:
        """`due` are the jobs of the run that are not current. This launch may be for only some of them."""
        self._by_log = {job.log: job for job in jobs.every}
        self._rules, self._due, self._listener = {job.rule for job in jobs.every}, due, listener
        self._drop_after = dropping(jobs.maker, due)
        self.finished = self.total = 0
        self.interrupted = self.locked = self.model_unseen = False
        self.setbacks: list[Failure] = []  # failures that a relaunch may fix
        self.watcher: Watcher | None = None
        self._status, self._pid = status, 0
        self._running_here: set[int] = set()
        self.started, self.time_left = time.monotonic(), TimeLeft([])
        self._jobs: dict[int, Event] = {}
        self._began: dict[int, float] = {}

    @contextmanager
    def watching_slurm(self, seconds: float) -> Iterator[None]:
        """Poll the queue every `seconds`, and kill Snakemake if it is waiting only for lost submissions."""
        watcher = self.watcher = Watcher(self._listener.tell)
        ended = threading.Event()

        def watch() -> None:
            while not ended.wait(seconds):
                if watcher.look() and not self._running_here and (stranded := watcher.stranded()):
                    for failure in stranded:
                        self._fail(failure)
                    signal_tree(self._pid, signal.SIGKILL)
                    return

        (thread := threading.Thread(target=watch, daemon=True)).start()
        try:
            yield
        finally:
            ended.set()
            thread.join()

    def _fail(self, failure: Failure) -> None:
        self.model_unseen |= failure.cause.startswith(UNSEEN_MODEL)
        if not failure.setback:
            self._status.add_failure(failure)
            self._listener.fail(failure)
            return
        if failure.setback != LATER or all(each.cause != failure.cause for each in self.setbacks):
            self._listener.tell(f"{failure.job}: {failure.cause} What is left of it will be launched again.")
        self.setbacks.append(failure)
        self._status.waiting = [{"job": each.job, "reason": each.cause} for each in self.setbacks]

    def handle(self, event: Event) -> None:
        match event["event"]:
            case "started":
                self._pid = event["pid"]
            case "run_info":
                counts = {rule: count for rule, count in event["stats"].items() if rule in self._rules}
                self.total, self.started = sum(counts.values()), time.monotonic()
                self.time_left = TimeLeft(job for job in self._due if job.rule in counts)
                self._listener.tell(f"Running {counted(self.total, 'job')}.")
            case "job_info" if event["rule_name"] in self._rules:
                self._jobs[event["jobid"]], self._began[event["jobid"]] = event, time.monotonic()
                if not event.get("indent"):  # indented events are members of a submission
                    self._running_here.add(event["jobid"])
                self._listener.advance(self, describe_job(event))
            case "job_finished" if began := self._jobs.get(event["job_id"]):
                self.finished += 1
                self._running_here.discard(event["job_id"])
                self._status.done = min(self._status.done + 1, self._status.total)
                seconds = time.monotonic() - self._began[event["job_id"]]
                self.time_left.finish(self._by_log[began["log"][0]], seconds)
                self._drop_after(self._by_log[began["log"][0]])
                self._listener.advance(self, describe_job(began))
            case "job_error" | "group_error" if not self.interrupted and not event.get("indent"):
                self._running_here.discard(event.get("jobid", -1))
                self._fail(explain_failure(event, self._jobs, self.watcher.explain if self.watcher else None))
            case "interrupted":
                self.interrupted = True
            case "output" if not self.interrupted:
                self._listener.tell(event["message"])
            case None | "error" if not self.interrupted:
                self._pass_on(event)

    def _pass_on(self, event: Event) -> None:
        message = event["message"].strip().removeprefix("WorkflowError:").strip()
        if self.watcher:
            self.watcher.note(message)
        if message.startswith("LockException"):
            self.locked = True
        elif event["level"] in ("ERROR", "CRITICAL") and not message.startswith(_ECHOES):
            self._listener.complain(message)
        elif message.startswith("Creating conda environment"):
            self._listener.tell(message)
