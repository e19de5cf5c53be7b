"""Hands a run to a controller that outlives the terminal: a background process or a batch job."""

import math
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from isogloss import layout
from isogloss.engine.command import Request
from isogloss.engine.slurm.limits import limits_of
from isogloss.engine.slurm.placement import cpus_for, placement, sbatch_words, where_to_fix
from isogloss.engine.slurm.queue import CONTROLLER, cancel, live_submissions, name_prefix
from isogloss.engine.slurm.scripts import setup_command
from isogloss.engine.status import FAILED, RUNNING, Status
from isogloss.errors import UserError
from isogloss.study.slurm import Slurm

ROLE = "ISOGLOSS_CONTROLLER"  # in a detached controller's environment: PROCESS or BATCH_JOB
PROCESS, BATCH_JOB = "process", "batch job"
_MINUTES, _MEGABYTES = 7 * 24 * 60, 8000  # a batch controller's request, if the partition allows
# Give up after this many controllers in a row have each died within this many seconds.
_MOST_RESTARTS, _SHORT_LIFE = 4, 240


def _command(request: Request) -> list[str]:
    return [sys.executable, "-P", "-m", "isogloss", "run", *request.arguments()]


def start_process(request: Request) -> None:
    """Start the controller in a new session, and return once it has locked the study or has ended."""
    with layout.RUN_LOG.open("ab") as log:
        process = subprocess.Popen(
            _command(request),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | {ROLE: PROCESS, "PYTHONUNBUFFERED": "1"},
            start_new_session=True,
        )
    while not ((status := Status.read()) and status.pid == process.pid):
        if process.poll() is not None and not ((status := Status.read()) and status.pid == process.pid):
            raise UserError(f"The controller could not start. {layout.RUN_LOG.absolute()} says why.")
        time.sleep(0.1)


def submit_controller(request: Request, site: Slurm, *options: str) -> str:
    """Submit the controller as a batch job, and return its id. It runs the jobs that are never submitted."""
    place = placement(site, gpu=False) | {"slurm_partition": site.controller_partition}
    limits = limits_of(Slurm(), site.controller_partition, site.qos)
    # If SLURM reports no limit, fall back on the site's `max_time`.
    most = limits.minutes.most if limits.minutes.most < math.inf else site.max_time or _MINUTES
    megabytes = int(min(limits.megabytes.most, site.max_memory or math.inf, _MEGABYTES))
    words = [
        *("sbatch", "--parsable", f"--job-name={name_prefix()}_{CONTROLLER}", f"--comment={CONTROLLER}"),
        *(f"--output={layout.RUN_LOG}", "--open-mode=append", "--export=ALL", "--no-requeue", "--ntasks=1"),
        f"--cpus-per-task={cpus_for(site, megabytes, request.cores or 2)}",
        f"--time={min(most, _MINUTES):.0f}",
        f"--mem={megabytes}",
        *sbatch_words(place),
        *options,
    ]
    script = f"#!/bin/sh\n{setup_command(site.setup)} && exec {shlex.join(_command(request))}\n"
    # Drop the SLURM variables of this controller's own allocation, which sbatch would read as requests.
    own = {
        name: each
        for name, each in os.environ.items()
        if not name.startswith("SLURM_") or name == "SLURM_CONF"
    }
    environment = own | {ROLE: BATCH_JOB, "PYTHONUNBUFFERED": "1"}
    answer = subprocess.run(words, input=script, env=environment, capture_output=True, text=True, check=False)
    if answer.returncode:
        remedy = where_to_fix("`controller_partition`")
        raise UserError(f"SLURM refuses the controller:\n{answer.stderr.strip()}\n{remedy}")
    return answer.stdout.split()[-1].partition(";")[0]


@contextmanager
def with_successor(
    request: Request, site: Slurm, status: Status, tell: Callable[[str], None]
) -> Iterator[None]:
    """Keep a second batch controller queued during the block, to take over if this one dies or times out."""
    last, own = Status.read(), os.environ["SLURM_JOB_ID"]
    if last is None or last.state != RUNNING or layout.STOP.exists():
        raise SystemExit  # the run has ended since this controller was submitted
    status.restarts = last.restarts + 1 if last.written - last.born < _SHORT_LIFE else 0
    if status.restarts > _MOST_RESTARTS:
        last.state, last.note = FAILED, "Its controller keeps dying. The run's log may say why."
        last.write()
        raise SystemExit(1)
    try:
        submit_controller(request, site, f"--dependency=afterany:{own}")
    except UserError as error:
        tell(f"If this controller ends early, run the same command again. {error}")
    try:
        yield
    finally:
        cancel(each for each in live_submissions() if each.label == CONTROLLER and each.id != own)
