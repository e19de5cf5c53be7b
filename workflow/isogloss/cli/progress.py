"""One progress display for a whole launch, with the time left."""

import time
from datetime import timedelta
from typing import Self

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column

from isogloss.caches import UNSEEN_MODEL
from isogloss.cli.failures import describe_job, explain_failure
from isogloss.cli.snakemake import Event
from isogloss.cli.terminal import console, counted, errors
from isogloss.cli.time_left import TimeLeft
from isogloss.provenance.job import Job
from isogloss.provenance.jobs import Jobs

_SECONDS_BETWEEN_LINES = 30  # where the output is not a terminal
# Snakemake's closing remarks on a failure, which the failed jobs' own causes replace.
_ECHOES = ("Exiting because a job", "At least one job did not", "Job failed, going on", "RuleException")


class Display:
    def __init__(self, jobs: Jobs, due: list[Job], reported: set[str]) -> None:
        """`due` are the jobs of the run that are not current. This launch may be for only some of them."""
        self._by_log = {job.log: job for job in jobs.every}
        self._rules, self._due = {job.rule for job in jobs.every}, due
        self._time_left = TimeLeft([])
        self.finished = 0
        self.total = 0
        self.interrupted = self.locked = self.ran_out = self.model_unseen = False
        self._jobs: dict[int, Event] = {}
        self._reported = reported
        self._began: dict[int, float] = {}
        self._started = self._last_line = time.monotonic()
        self._bar = Progress(
            BarColumn(bar_width=20),
            TimeElapsedColumn(),
            TextColumn(
                "{task.description}", markup=False, table_column=Column(no_wrap=True, overflow="ellipsis")
            ),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task("planning", total=None)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if console.is_terminal:
            self._bar.stop()

    @property
    def elapsed(self) -> timedelta:
        return timedelta(seconds=round(time.monotonic() - self._started))

    def handle(self, event: Event) -> None:
        match event["event"]:
            case "run_info":
                counts = {rule: count for rule, count in event["stats"].items() if rule in self._rules}
                self.total = sum(counts.values())
                self._time_left = TimeLeft(job for job in self._due if job.rule in counts)
                self._started = time.monotonic()
                console.print(f"Running {counted(self.total, 'job')}.")
            case "job_info" if event["rule_name"] in self._rules:
                self._jobs[event["jobid"]], self._began[event["jobid"]] = event, time.monotonic()
                self._update(describe_job(event))
            case "job_finished" if event["job_id"] in self._jobs:
                self.finished += 1
                job = self._by_log[self._jobs[event["job_id"]]["log"][0]]
                self._time_left.finish(job, time.monotonic() - self._began[event["job_id"]])
                self._update(describe_job(self._jobs[event["job_id"]]))
            case "job_error" | "group_error" if not self.interrupted and not event.get("indent"):
                self._report_failure(event)
            case "interrupted":
                self.interrupted = True
            case "output" if not self.interrupted:
                console.print(event["message"])
            case None | "error" if not self.interrupted:
                self._pass_on(event)

    def _pass_on(self, event: Event) -> None:
        message = event["message"].strip().removeprefix("WorkflowError:").strip()
        if message.startswith("LockException"):
            self.locked = True
        elif event["level"] in ("ERROR", "CRITICAL") and not message.startswith(_ECHOES):
            errors.print(message)
        elif message.startswith("Creating conda environment"):
            console.print(message)

    def _report_failure(self, event: Event) -> None:
        failure = explain_failure(event, self._jobs)
        self.ran_out |= failure.ran_out
        self.model_unseen |= failure.cause.startswith(UNSEEN_MODEL)
        if failure.cause not in self._reported:  # one cause often fails a job for every language
            self._reported.add(failure.cause)
            errors.print(f"Failed: {failure.job}", style="red")
            errors.print(f"  {failure.cause}\n  Log: {failure.log.absolute()}")

    def _update(self, latest: str) -> None:
        now = time.monotonic()
        status = f"{self.finished}/{self.total} jobs"
        if left := self._time_left.estimate(now - self._started):
            status += f", about {timedelta(seconds=round(left))} left"
        self._bar.update(
            self._task, total=self.total, completed=self.finished, description=f"{status}  {latest}"
        )
        if not console.is_terminal and now - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = now
            console.print(f"[{self.elapsed}] {status}")
