"""`isogloss run`."""

import os
import shlex
import subprocess
import sys
from contextlib import ExitStack, nullcontext
from datetime import UTC, datetime

from isogloss import layout
from isogloss.cli.cost import show_cost
from isogloss.cli.findings import show_findings
from isogloss.cli.headlines import show_headlines
from isogloss.cli.preview import show_preview
from isogloss.cli.progress import Display
from isogloss.cli.terminal import console, errors, warn
from isogloss.engine import detaching
from isogloss.engine.command import Request, require_programs
from isogloss.engine.controller import controlling, left_in_queue, refuse_if_alive
from isogloss.engine.locks import controller_lock, study_lock
from isogloss.engine.needs import DEVICE_FLAG, asked_device, site_of
from isogloss.engine.run import RESUME, StudyRun
from isogloss.engine.staleness import edit_notice
from isogloss.engine.status import IDLE, RUNNING, Status
from isogloss.errors import UserError
from isogloss.names import counted
from isogloss.review.data import review_data
from isogloss.review.device import review_device
from snakemake_logger_plugin_isogloss import TALKATIVE


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def _warn_of_edited_code(run: StudyRun) -> None:
    if edited := run.plan.edited(run.needed):
        warn(edit_notice((job.rule for job in edited), f"isogloss run -d {shlex.quote(os.getcwd())} --"))


def _show_dry_run(run: StudyRun) -> None:
    found, notices = run.preview()
    show_preview(run.jobs, found)
    show_cost(run.jobs, run.plan, found, run.request)
    for notice in notices:
        console.print(notice)
    if not run.request.extra:
        _warn_of_edited_code(run)


def _run_and_tell(run: StudyRun, display: Display) -> None:
    started = _now()
    with display.bar if console.is_terminal else nullcontext():
        status = run.execute()
    if not status:
        done = f"Finished {counted(run.finished, 'job')} in {_now() - started}."
        console.print(done if run.finished else f"Nothing to do for {', '.join(run.request.targets)}.")
    if faults := run.gpu_faults(started):
        warn(f"{counted(len(faults), 'job')} ran on the CPU. {min(faults)}")
    show_headlines(run.jobs, run.plan)
    console.print(f"Results: {layout.RESULTS.absolute()}")
    if layout.REPORT.exists():
        console.print(f"Report:  {layout.REPORT.absolute()}")
    _warn_of_edited_code(run)
    if status:
        errors.print(f"Some jobs failed. {RESUME}")
        sys.exit(status)
    if not run.request.extra and any(job.kept for job in run.unfinished()):
        raise UserError(
            "Some inputs changed during the run, so its results are not all current. Run it again."
        )


def _detach(run: StudyRun, display: Display) -> None:
    request, last = run.request, Status.read()
    refuse_if_alive(last)
    if not left_in_queue(last):  # a killed run with queued jobs has already done the preparation
        with (
            controlling(run.status, display.tell, request.seconds_between_looks),
            display.bar if console.is_terminal else nullcontext(),
        ):
            run.prepare()
            run.status.state = IDLE
    if request.slurm and (site := site_of(run.jobs.study)).controller_partition:
        with controller_lock():
            layout.STOP.unlink(missing_ok=True)
            where = f"as SLURM job {detaching.submit_controller(request, site)}"
            run.status.state, run.status.is_batch_job = RUNNING, True
            run.status.log = str(layout.RUN_LOG.absolute())
            run.status.write()
    else:
        detaching.start_process(request)
        where = f"on {run.status.host}"
    console.print(f"The run goes on {where}, and you may log out. Its log is {layout.RUN_LOG.absolute()}.")
    for command in ("status", "stop"):
        console.print(f"  isogloss {command} -d {shlex.quote(os.getcwd())}")


def _control(run: StudyRun, display: Display) -> None:
    request = run.request
    with ExitStack() as stack:
        if run.status.is_batch_job:
            stack.enter_context(detaching.with_successor(request, site_of(run.jobs.study), run.status, warn))
        if "--nolock" not in request.extra:
            stack.enter_context(controlling(run.status, display.tell, request.seconds_between_looks))
        _run_and_tell(run, display)


def run_study(request: Request) -> None:
    if request.device:
        os.environ[DEVICE_FLAG] = request.device
    run = StudyRun(request, display := Display())
    show_findings(review_data(run.jobs))
    if request.dry_run and not (request.is_query or request.is_verbose):
        _show_dry_run(run)
        return
    require_programs(request)
    if request.is_query or request.dry_run:
        with study_lock(unlocking=True) if "--unlock" in request.extra else nullcontext():
            sys.exit(subprocess.call(run.command(request) + ["--dry-run"] * request.dry_run))
    if request.is_verbose:
        os.environ[TALKATIVE] = "1"
    # Check the device only for jobs that will compute, so that a study with `device: cuda` can still redraw
    # its figures on a machine without a GPU.
    heavy = (job for job in run.needed if job.gpu and (request.device == "cuda" or run.plan.computes(job)))
    if not request.slurm and (fault := review_device(asked_device(run.jobs.study), heavy, request.conda)):
        warn(fault)
    try:
        (_detach if request.detach else _control)(run, display)
    except KeyboardInterrupt:
        errors.print(f"Interrupted. {RESUME}")
        sys.exit(130)
