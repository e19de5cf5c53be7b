"""Finds out why a job failed, from its log or SLURM's."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from isogloss import layout
from isogloss.engine.events import Event
from isogloss.errors import cause_in_log

_FULL_DISK_BYTES = 1 << 20
# Setbacks are failures that a relaunch may fix: the job ran out of time or memory, its node was lost, or the
# queue was full.
RAN_OUT, LOST, LATER = "ran out", "lost", "later"


class Failure(NamedTuple):
    job: str
    cause: str
    log: Path
    setback: str | None = None  # None where launching it again would not help


def describe_job(event: Event) -> str:
    return " ".join([event["rule_name"], *event.get("wildcards", {}).values()])


def explain_failure(
    event: Event,
    started: Mapping[int, Event],
    by_slurm: Callable[[str, Path | None], Failure | None] | None = None,
) -> Failure:
    """Explain a failed job or group. `by_slurm` explains a submission that SLURM refused or ended.

    Snakemake reports all of a group's members as failed, so their logs are read to find the one that did.
    """
    members = [{**started.get(each["jobid"], {}), **each} for each in event.get("job_error_info", [event])]
    logs = [Path(member["log"][0]) for member in members]
    name = describe_job(members[0]) + (f" and {len(members) - 1} more in its group" if members[1:] else "")
    slurm_log = next(map(Path, filter(None, event.get("aux_logs") or event.get("log", [])[1:])), None)
    if shutil.disk_usage(layout.RESULTS).free < _FULL_DISK_BYTES:
        return Failure(describe_job(members[0]), "The disk is full. Free some space.", logs[0])
    if by_slurm and (slurm_log or "job_error_info" in event) and (failure := by_slurm(name, slurm_log)):
        return failure
    for member, log in zip(members, logs, strict=True):
        if cause := cause_in_log(log):
            return Failure(describe_job(member), cause, log)
    if slurm_log is None:
        return Failure(
            name, "It was stopped from outside, which most often means that memory ran out.", logs[0]
        )
    if not slurm_log.is_file() or "CANCELLED AT" in slurm_log.read_text(errors="replace"):
        return Failure(name, "It was cancelled, by scancel or by SLURM.", slurm_log)
    unexplained = "It ended on the cluster without saying why. See SLURM's log."
    return Failure(name, cause_in_log(slurm_log) or unexplained, slurm_log)
