"""What a run would do and why, in a few lines. The jobs' records give the reasons."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from isogloss.cli.snakemake import Event, follow
from isogloss.cli.terminal import console, counted
from isogloss.errors import UserError
from isogloss.provenance.job import Job, closure
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.plan import Plan, Reason
from isogloss.study.needs import asked_device

_PLACES = {"auto": "on a GPU where there is one", "cuda": "on a GPU", "cpu": "heavy, on the CPU"}
_HEADINGS = {
    "new": "not computed yet",
    "setting": "changed setting: {}",
    "input": "changed file: {}",
    "version": "new version: {}",
    "altered": "altered on disk: {}",
    "upstream": "following from changed inputs",
    "forced": "forced by Snakemake's arguments",
}


def ask_snakemake(jobs: Jobs, words: Sequence[str]) -> list[Job]:
    """Far slower than a plan, but heeds Snakemake's own arguments, such as --forcerun."""
    events: list[Event] = []
    if follow([*words, "--dry-run"], events.append):
        faults = [e["message"] for e in events if e["level"] == "ERROR" or e["event"] == "output"]
        raise UserError("Snakemake could not plan the run:\n" + "\n".join(faults))
    logs = {event["log"][0] for event in events if event["event"] == "job_info" and event["log"]}
    return [job for job in jobs.every if job.log in logs]


def _kind(step: str) -> str:
    return (
        "figures" if step.endswith("_figure") else "tables" if "_table" in step or step == "summary" else step
    )


def _place(kind: str) -> int:
    return {"tables": 1, "figures": 2, "report": 3}.get(kind, 0)


def _few(names: set[str]) -> str:
    return ", ".join(sorted(names)[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _spared(plan: Plan, needed: list[Job]) -> set[Job | None]:
    """The jobs that Snakemake would run only because a stored result is not back in its place yet."""
    spared: set[Job | None] = set()
    for job in (job for job in needed if not plan.computes(job)):
        if not (plan.status(job).current and spared.isdisjoint(map(plan.maker, job.needed))):
            spared.add(job)
    return spared


def show_preview(jobs: Jobs, plan: Plan, paths: list[str], listed: list[Job] | None = None) -> None:
    """`listed` is what Snakemake says it would run, where it was asked."""
    needed = closure(jobs.maker, paths)
    stored = [job for job in needed if not (plan.computes(job) or plan.status(job).current)]
    if listed is None:
        due = list(
            filter(plan.computes, closure(jobs.maker, [*paths, *filter(None, map(plan.refetch, needed))]))
        )
    else:
        spared = _spared(plan, needed)
        due = [job for job in listed if job not in spared]
    shared = {job for job in due if plan.computes(job) and plan.leader(job) is not job}
    due = [job for job in due if job not in shared]
    if shared:
        console.print(f"{counted(len(shared), 'job')} of variants would share the result of another.")
    if stored:
        console.print(f"The results of {counted(len(stored), 'job')} would come back from the store.")
    if waiting := {job for job in due if job.gpu and listed is None and plan.awaits_upgrade(job)}:
        console.print(
            f"{counted(len(waiting), 'GPU job')} would rerun only if a new version changes their inputs."
        )
        due = [job for job in due if job not in waiting]
    if not due:
        console.print("Nothing would run" + ("." if stored else ": the targets are current."))
        return
    on_gpu = sum(job.gpu for job in due)
    where = _PLACES[asked_device(jobs.study)]
    console.print(f"{counted(len(due), 'job')} would run, {on_gpu} of them {where}:")
    reasons = {job: plan.reason(job) if plan.computes(job) else Reason("forced") for job in due}
    order = sorted(dict.fromkeys(_kind(job.step) for job in jobs.every), key=_place)
    for kind, heading in _HEADINGS.items():
        if chosen := [job for job in due if reasons[job].kind == kind]:
            counts = Counter(_kind(job.step) for job in chosen)
            summed = ", ".join(f"{name}\u00a0{counts[name]}" for name in order if name in counts)
            console.print(f"  {heading.format(_few({reasons[job].detail for job in chosen}))}")
            console.print(textwrap.indent(textwrap.fill(summed, 90), "    ").replace("\u00a0", " "))
