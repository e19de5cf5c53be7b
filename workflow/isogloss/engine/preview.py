"""Works out what a run would do, and why, without doing it."""

from collections.abc import Sequence
from typing import NamedTuple

from isogloss.engine.dag import Jobs
from isogloss.engine.events import Event, follow
from isogloss.engine.staleness import Plan, Reason
from isogloss.errors import UserError
from isogloss.store.job import Job, closure


class Preview(NamedTuple):
    due: dict[Job, Reason]
    stored: list[Job]  # jobs whose results would be restored from the store
    shared: set[Job]  # variants' jobs that would reuse the result of an identical job
    waiting: set[Job]  # GPU jobs that rerun only if a new version of an earlier step changes their inputs
    undecided: set[Job]  # due GPU jobs with unknown keys, which a reused study may still have


def ask_snakemake(jobs: Jobs, words: Sequence[str]) -> list[Job]:
    """Return the jobs of Snakemake's own dry run.

    It is far slower than a `Plan`, but honours `--forcerun`.
    """
    events: list[Event] = []
    if follow([*words, "--dry-run"], events.append):
        faults = [e["message"] for e in events if e.get("level") == "ERROR" or e["event"] == "output"]
        raise UserError("The run cannot be planned:\n" + "\n".join(faults))
    logs = {event["log"][0] for event in events if event["event"] == "job_info" and event["log"]}
    return [job for job in jobs.every if job.log in logs]


def _spared(plan: Plan, needed: list[Job]) -> set[Job | None]:
    """Return the jobs that Snakemake lists only because a stored result is not back in its place yet."""
    spared: set[Job | None] = set()
    for job in (job for job in needed if not plan.computes(job)):
        if not (plan.status(job).current and spared.isdisjoint(map(plan.maker, job.needed))):
            spared.add(job)
    return spared


def _undecided(plan: Plan, due: list[Job]) -> set[Job]:
    """Return the GPU jobs that cannot be looked up in other studies until some CPU jobs have run."""
    after_gpu: set[Job | None] = set()  # jobs downstream of a GPU job that no store has
    heavy = [job for job in due if job.gpu and job.reuse and plan.computes(job)]
    for job in filter(plan.computes, closure(plan.maker, (each.first_output for each in heavy))):
        if (job.gpu and plan.status(job).key) or not after_gpu.isdisjoint(map(plan.maker, job.needed)):
            after_gpu.add(job)
    return {job for job in heavy if job not in after_gpu}


def preview(plan: Plan, paths: list[str], listed: list[Job] | None = None) -> Preview:
    """Return what a run would do to make these files.

    `listed` are the jobs of Snakemake's dry run, if any.
    """
    needed = closure(plan.maker, paths)
    if listed is None:
        due = list(filter(plan.computes, closure(plan.maker, [*paths, *plan.every_download(paths)])))
    else:
        spared = _spared(plan, needed)
        due = [job for job in listed if job not in spared]
    shared = {job for job in due if plan.computes(job) and plan.leader(job) is not job}
    due = [job for job in due if job not in shared]
    waiting = {job for job in due if job.gpu and listed is None and plan.awaits_upgrade(job)}
    return Preview(
        {
            job: plan.reason(job) if plan.computes(job) else Reason("forced")
            for job in due
            if job not in waiting
        },
        [job for job in needed if not (plan.computes(job) or plan.status(job).current)],
        shared,
        waiting,
        _undecided(plan, due) - waiting,
    )
