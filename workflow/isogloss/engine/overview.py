"""Reports a run's state from its status file and SLURM's queue. It reads no rules, so it is quick."""

import time
from typing import NamedTuple

from isogloss import layout
from isogloss.engine.slurm.queue import CONTROLLER, submissions
from isogloss.engine.status import FAILED, FINISHED, IDLE, RUNNING, Status
from isogloss.store.hashes import content_hash

_SECONDS_FOR_SLURM = 1


class Overview(NamedTuple):
    state: str
    note: str
    done: int
    total: int
    running: list[str]
    waiting: list[dict[str, str]]  # `job` and `reason`
    failed: list[dict[str, str]]  # `job`, `cause` and `log`
    log: str | None


def _state(last: Status, is_alive: bool) -> tuple[str, str]:
    if is_alive:
        where = "a SLURM job" if last.is_batch_job else f"process {last.pid} on {last.host}"
        return RUNNING, f"Its controller is {where}."
    if last.state == RUNNING:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(last.written))
        return (
            FAILED,
            f"Its controller on {last.host} is dead, since about {when}. The same `isogloss run` resumes.",
        )
    if last.state == FINISHED and last.config != content_hash(layout.CONFIG):
        return IDLE, "The config has changed since the last run finished."
    is_part = last.state == FINISHED and last.targets != ["all"]
    return last.state, f"The run was for {', '.join(last.targets[:3])} only." if is_part else last.note


def overview() -> Overview:
    if (last := Status.read()) is None:
        return Overview(IDLE, "No run has been started here.", 0, 0, [], [], [], None)
    queue = submissions(last.user, _SECONDS_FOR_SLURM) if last.on_cluster and last.state == RUNNING else []
    if (again := Status.read()) and again.state != last.state:  # it has ended while SLURM was being asked
        last = again
    is_unknown = queue is None and last.is_batch_job
    state, note = _state(last, last.state == RUNNING if is_unknown else last.is_alive(queue or []))
    live = [each for each in queue or () if each.is_live]
    running = [each for each in live if each.state != "PENDING"]
    if any(each.label == CONTROLLER for each in running):  # do not list the queued successor as waiting
        live = [each for each in live if each.label != CONTROLLER]
    return Overview(
        state,
        note + (" SLURM did not answer within a second." if queue is None else ""),
        last.done,
        last.total,
        [f"{each.label} (job {each.id})" for each in running if each.label != CONTROLLER],
        [
            {"job": f"{each.label} (job {each.id})", "reason": each.reason}
            for each in live
            if each not in running
        ]
        + last.waiting,
        last.failed,
        last.log,
    )
