"""`isogloss run`."""

import os
import shlex
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from isogloss import layout
from isogloss.cli import snakemake
from isogloss.cli.data_review import review_data
from isogloss.cli.headlines import show_headlines
from isogloss.cli.launch import Request, require_programs, snakemake_command
from isogloss.cli.preview import ask_snakemake, show_preview
from isogloss.cli.progress import Display
from isogloss.cli.site_check import check_site
from isogloss.cli.terminal import console, counted, errors, warn
from isogloss.config_file import load_study
from isogloss.errors import UserError
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import GPU_STEPS, Job
from isogloss.plan.outdated import set_aside_outdated
from isogloss.plan.targets import TARGETS, maker_of, target_jobs
from isogloss.provenance.records import read_record
from isogloss.study import Study

_ATTEMPTS = 3
_RESUME = "Finished jobs are kept: the same command resumes."
# With these the user wants Snakemake's own output.
_TALKATIVE = {
    "-n",
    "--dry-run",
    "--dryrun",
    "-p",
    "--printshellcmds",
    "--verbose",
    "--lint",
    "--unlock",
    "--help",
}
_TALKATIVE |= {"--dag", "--rulegraph", "--filegraph", "--summary", "--report", "--list", "--list-rules"}


def relative_target(target: str, study: Path) -> str:
    """A file may be given from here or from the study."""
    path, root = Path(target).resolve(), study.resolve()
    return (
        str(path.relative_to(root))
        if path.is_relative_to(root / layout.RESULTS)
        else os.path.normpath(target)
    )


def _wanted_jobs(plan: Plan, targets: list[str]) -> list[Job]:
    study, jobs = plan.study, []
    for target in targets:
        if target in TARGETS:
            jobs += plan.target(target)
        elif maker := maker_of(study, Path(target)):
            jobs.append(maker)
        else:
            raise UserError(
                f"This study makes no `{target}`. Give one of {', '.join(TARGETS)}, or a file such as "
                f"{target_jobs(study, 'figures')[0].outputs['png']}. "
                "A contrast's codes go in alphabetical order."
            )
    return jobs


def _launch(words: list[str], reported: set[str]) -> tuple[int, Display]:
    with Display(reported) as display:
        status = snakemake.follow(words, display.handle)
    if display.interrupted:
        errors.print(f"Interrupted. {_RESUME}")
        sys.exit(130)
    if display.locked:
        raise UserError(
            "Another run is using this study, or one was killed. Wait for it to end. If it was killed, "
            "wait for any of its jobs in the queue, then:\n"
            f"  isogloss run -d {shlex.quote(os.getcwd())} -- --unlock"
        )
    if status and not display.total:  # Snakemake did not get as far as a job, and has said why
        sys.exit(status)
    return status, display


def _execute(study: Study, request: Request) -> tuple[int, int]:
    """Returns the exit status and the number of jobs that finished."""
    reported: set[str] = set()
    finished = 0
    if request.slurm and request.targets != ["fetch"]:
        # First all that needs the network. That also gives the models' sizes, for the resource requests.
        fetch = Request(["fetch"], cores=request.cores or 2, conda=request.conda)
        finished += _launch(snakemake_command(study, fetch), reported)[1].finished
    for attempt in range(1, _ATTEMPTS + 1):
        # Snakemake's own `retries` would redo a group's finished members, and repeat hopeless jobs too.
        again = ["--attempt", str(attempt)] if attempt > 1 else []
        status, display = _launch(snakemake_command(study, request) + again, reported)
        finished += display.finished
        if not display.ran_out or attempt == _ATTEMPTS:
            break
        console.print(f"Launching what is left with {attempt + 1} times the memory and time.")
    if request.conda and "fetch" in request.targets:
        envs = replace(request, targets=["all"], extra=[*request.extra, "--conda-create-envs-only"])
        _launch(snakemake_command(study, envs), reported)
    return status, finished


def _warn_of_idle_gpus(plan: Plan, wanted: list[Job], since: datetime) -> None:
    jobs = (each for each in plan.closure(wanted) if each.step in GPU_STEPS)
    records = filter(None, (read_record(next(iter(each.outputs.values()))) for each in jobs))
    idle = [
        r["gpu_fault"] for r in records if "gpu_fault" in r and datetime.fromisoformat(r["started"]) >= since
    ]
    if idle:
        warn(f"{counted(len(idle), 'job')} ran on the CPU. {idle[0]}")


def _show_results(plan: Plan) -> None:
    show_headlines(plan)
    console.print(f"Results: {layout.RESULTS.absolute()}")
    if layout.REPORT.exists():
        console.print(f"Report:  {layout.REPORT.absolute()}")


def run_study(request: Request) -> None:
    study = load_study()
    plan = Plan(study)
    wanted = _wanted_jobs(plan, request.targets)
    review_data(plan)
    if request.dry_run and not _is_talkative(request):
        # The same jobs run wherever they run, and without groups Snakemake plans them much sooner.
        local = snakemake_command(study, replace(request, slurm=False, conda=False))
        show_preview(plan, ask_snakemake(local) if request.extra else plan.due(wanted))
        return
    require_programs(request)
    if _is_talkative(request):
        sys.exit(subprocess.call(snakemake_command(study, request) + ["--dry-run"] * request.dry_run))
    if "fetch" not in request.targets and not request.extra and not any(map(plan.reason, wanted)):
        # Snakemake would take seconds to find the same.
        set_aside_outdated(plan)
        console.print(f"Nothing to do for {', '.join(request.targets)}.")
        _show_results(plan)
        return
    if request.slurm and request.targets != ["fetch"]:
        check_site(study)
    started = datetime.now(UTC).replace(microsecond=0)
    status, finished = _execute(study, request)
    plan, elapsed = Plan(study), datetime.now(UTC).replace(microsecond=0) - started
    set_aside_outdated(plan)  # Snakemake calls no hook when the targets need no job
    if not status:
        done = f"Finished {counted(finished, 'job')} in {elapsed}."
        console.print(done if finished else f"Nothing to do for {', '.join(request.targets)}.")
    _warn_of_idle_gpus(plan, wanted, started)
    _show_results(plan)
    if status:
        errors.print(f"Some jobs failed. {_RESUME}")
        sys.exit(status)
    if not request.extra and any(plan.reason(each) for each in wanted if each.step != "refetch_model"):
        raise UserError(
            "Some inputs changed during the run, so its results are not all current. Run it again."
        )


def _is_talkative(request: Request) -> bool:
    return any(word.partition("=")[0] in _TALKATIVE for word in request.extra)
