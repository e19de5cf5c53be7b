"""`isogloss run`."""

import os
import re
import shlex
import subprocess
import sys
import uuid
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from isogloss import bundle, layout
from isogloss.caches import copy_into_study, outside_study
from isogloss.cli import snakemake
from isogloss.cli.data_review import review_data
from isogloss.cli.device_check import check_device
from isogloss.cli.headlines import show_headlines
from isogloss.cli.launch import Request, require_programs, snakemake_command
from isogloss.cli.preview import ask_snakemake, show_preview
from isogloss.cli.progress import Display
from isogloss.cli.site_check import check_site
from isogloss.cli.targets import wanted_files
from isogloss.cli.terminal import console, counted, errors, warn
from isogloss.errors import UserError
from isogloss.model.checkpoint import Checkpoint
from isogloss.provenance import snapshots
from isogloss.provenance.edits import edit_notices, find_edits
from isogloss.provenance.job import Job, closure
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.launch import SAME_LAUNCH, Launch
from isogloss.provenance.locks import left_locked, study_lock
from isogloss.provenance.migration import migrate_store
from isogloss.provenance.outdated import find_outdated, outdated_notices, tidy
from isogloss.provenance.plan import Plan, edit_notice
from isogloss.provenance.revision import revision
from isogloss.provenance.unfinished import report_what_is_current
from isogloss.study.loading import load_study, read_config
from isogloss.study.needs import DEVICE_FLAG, asked_device
from isogloss.study.origins import own_files
from isogloss.study.size import refuse_too_many

_ATTEMPTS = 3
_RESUME = "Finished jobs are kept: the same command resumes."
# With these the user wants Snakemake's own output.
_TALKATIVE = {
    "--dry-run",
    "--dryrun",
    "--printshellcmds",
    "--verbose",
    "--lint",
    "--unlock",
    "--help",
}
_TALKATIVE |= {"--dag", "--rulegraph", "--filegraph", "--summary", "--report", "--list", "--list-rules"}
_JOINED = re.compile("-[Ffk]*[np]")  # short flags, as in -np


def _command() -> str:
    return f"isogloss run -d {shlex.quote(os.getcwd())}"


def _is_talkative(request: Request) -> bool:
    return any(word.partition("=")[0] in _TALKATIVE or _JOINED.match(word) for word in request.extra)


class _Run:
    def __init__(self, request: Request, model: str | None) -> None:
        self.request, self.model = request, model
        self.finished = 0
        self._reported: set[str] = set()
        self._snapshot: str | None = None
        self._launch_name = uuid.uuid4().hex
        self._read_study()

    def _read_study(self) -> None:
        self._config = read_config()
        self.jobs = Jobs.read(load_study(self._config))
        self.plan = Plan(self.jobs.maker)
        self.paths = wanted_files(self.jobs, self.plan, self.request.targets, self.model)
        self.needed = closure(self.jobs.maker, self.paths)
        if self.request.targets != ["all"]:  # which may reach beyond the study's `analyses`
            refuse_too_many(self.jobs.study, len(self.needed))

    def words(self, request: Request) -> list[str]:
        if self.model:
            request = replace(
                request, targets=wanted_files(self.jobs, self.plan, request.targets, self.model)
            )
        return snakemake_command(self.jobs.study, request)

    def preview(self) -> None:
        # The same jobs run wherever they run, and without groups Snakemake plans them much sooner.
        local = self.words(replace(self.request, slurm=False, conda=False))
        listed = ask_snakemake(self.jobs, local) if self.request.extra else None
        show_preview(self.jobs, self.plan, self.paths, listed)
        edits = find_edits(self.jobs.maker)
        outdated = (path for path in find_outdated(self.plan) if path.exists() and path not in edits)
        remade = self._outputs(self._with_restorable(edits.values()))
        for notice in edit_notices(edits, is_planned=True) + outdated_notices(
            outdated, remade, is_planned=True
        ):
            console.print(notice)
        if listed is None:
            self.warn_of_edits()

    @staticmethod
    def _outputs(jobs: Iterable[Job]) -> set[str]:
        return {path for job in jobs for path in job.outputs.values()}

    def _with_restorable(self, edited: Iterable[Path]) -> list[Job]:
        """The jobs that are asked for, and those whose edited results the store can put back."""
        makers = filter(None, (self.jobs.maker(str(path)) for path in edited))
        restorable = self._outputs(job for job in makers if not self.plan.computes(job))
        return closure(self.jobs.maker, [*self.paths, *sorted(restorable)])

    def _tidy(self, remade: Iterable[Job] = ()) -> None:
        for notice in tidy(self.plan, self._outputs(remade)):
            console.print(notice)

    def check_device(self) -> None:
        """The config's `cuda` does not stop a study from being redrawn on a machine without a GPU."""
        insisted = self.request.device == "cuda"
        heavy = [job for job in self.needed if job.gpu and (insisted or self.plan.computes(job))]
        if not self.request.slurm:
            check_device(asked_device(self.jobs.study), heavy, self.request.conda)

    def _copy_models(self) -> bool:
        """Whether any of their files was outside the study."""
        fetches = (
            job for job in self.needed if "checkpoint" in job.outputs and self.plan.status(job).current
        )
        models = (
            part for job in fetches for part in Checkpoint.read(Path(job.outputs["checkpoint"])).parts()
        )
        files = outside_study(each.folder() / name for each in models if each.commit for name in each.files)
        if files:
            console.print(f"Copying the models to {layout.HUB.absolute()}, and launching what is left.")
            copy_into_study(files)
        return bool(files)

    def bring_back(self) -> None:
        """So that what is stored costs no job, and on a cluster no submission."""
        snapshot = self._snapshot = snapshots.take(self._config, own_files(self.jobs.study))
        for job in self.jobs.every:  # whatever the targets, for a study that has no store yet
            self.plan.keep(job)
            self.plan.note(job, snapshot)
        edits = find_edits(self.jobs.maker)
        wanted = self._with_restorable(name for path, name in edits.items() if path == name)
        self._tidy(wanted)
        if restored := self.plan.bring_back(wanted, snapshot):
            console.print(f"The results of {counted(len(restored), 'job')} came back from the store.")
            self.look_again()

    def look_again(self) -> None:
        if read_config() != self._config:
            self._read_study()
        self.plan = Plan(self.jobs.maker)

    def unfinished(self) -> list[Job]:
        return [job for job in self.needed if not self.plan.status(job).current]

    def _launch(self, request: Request) -> tuple[int, Display]:
        with Display(self.jobs, self.unfinished(), self._reported) as display:
            status = snakemake.follow(self.words(request), display.handle)
        if display.interrupted:
            errors.print(f"Interrupted. {_RESUME}")
            sys.exit(130)
        if display.locked:
            raise left_locked()
        if status and not display.total:  # Snakemake did not get as far as a job, and has said why
            sys.exit(status)
        self.finished += display.finished
        self.look_again()
        return status, display

    def execute(self) -> int:
        """Returns the exit status."""
        request, os.environ[SAME_LAUNCH] = self.request, self._launch_name
        if request.slurm and request.targets != ["fetch"]:
            check_site(self.jobs.study)
            # First all that needs the network. That also gives the models' sizes, for the resource requests.
            self._launch(Request(["fetch"], cores=request.cores or 2, conda=request.conda))
            self.bring_back()
        if not request.extra and (first := self.plan.upgrades(self.needed)):
            # Or Snakemake would start a job for each result that turns out to stand.
            self._launch(Request(first, cores=request.cores or 2, conda=request.conda))
            self.bring_back()
        for attempt in range(1, _ATTEMPTS + 1):
            # Snakemake's own `retries` would redo a group's finished members, and repeat hopeless jobs too.
            again = ["--attempt", str(attempt)] if attempt > 1 else []
            status, display = self._launch(replace(request, extra=request.extra + again))
            if display.model_unseen and self._copy_models():
                status, display = self._launch(request)
            if not display.ran_out or attempt == _ATTEMPTS:
                break
            console.print(f"Launching what is left with {attempt + 1} times the memory and time.")
        if request.conda and "fetch" in request.targets:
            self._launch(
                replace(request, targets=["all"], extra=[*request.extra, "--conda-create-envs-only"])
            )
        self._tidy()  # Snakemake calls no hook when the targets need no job
        return status

    def report_what_is_current(self, has_failed: bool) -> None:
        launch = Launch(
            **revision(bundle.ROOT), forced=[], identity="", snapshot=self._snapshot, name=self._launch_name
        )
        report_what_is_current(self.plan, launch, set(self.needed) if has_failed else ())

    def warn_of_edits(self) -> None:
        if edited := self.plan.edited(self.needed):
            warn(edit_notice((job.rule for job in edited), f"{_command()} --"))

    def warn_of_idle_gpus(self, since: datetime) -> None:
        records = filter(None, (self.plan.status(job).record for job in self.needed if job.gpu))
        idle = {
            r["key"]: r["gpu_fault"]
            for r in records
            if "gpu_fault" in r and datetime.fromisoformat(r["started"]) >= since
        }
        if idle:
            warn(f"{counted(len(idle), 'job')} ran on the CPU. {min(idle.values())}")


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def run_study(request: Request, model: str | None = None) -> None:
    if request.device:
        os.environ[DEVICE_FLAG] = request.device
    run = _Run(request, model)
    review_data(run.jobs)
    if request.dry_run and not _is_talkative(request):
        run.preview()
        return
    require_programs(request)
    if _is_talkative(request):
        with study_lock(unlocking=True) if "--unlock" in request.extra else nullcontext():
            sys.exit(subprocess.call(run.words(request) + ["--dry-run"] * request.dry_run))
    run.check_device()
    with nullcontext() if "--nolock" in request.extra else study_lock():
        _run_and_tell(run)


def _run_and_tell(run: _Run) -> None:
    request, started, status = run.request, _now(), 0
    migrate_store(run.jobs.maker)
    run.look_again()
    run.bring_back()
    # Snakemake would take seconds to find that nothing is left.
    if "fetch" in request.targets or request.extra or run.unfinished():
        status = run.execute()
    if not status:
        done = f"Finished {counted(run.finished, 'job')} in {_now() - started}."
        console.print(done if run.finished else f"Nothing to do for {', '.join(request.targets)}.")
    run.warn_of_idle_gpus(started)
    run.report_what_is_current(has_failed=bool(status))
    show_headlines(run.jobs, run.plan)
    console.print(f"Results: {layout.RESULTS.absolute()}")
    if layout.REPORT.exists():
        console.print(f"Report:  {layout.REPORT.absolute()}")
    run.warn_of_edits()
    if status:
        errors.print(f"Some jobs failed. {_RESUME}")
        sys.exit(status)
    if not request.extra and any(job.kept for job in run.unfinished()):
        raise UserError(
            "Some inputs changed during the run, so its results are not all current. Run it again."
        )
