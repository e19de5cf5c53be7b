"""One run of the study in the working folder, which may take several launches of Snakemake."""

import math
import os
import time
import uuid
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from isogloss import layout
from isogloss.engine import events
from isogloss.engine.caches import copy_into_study, outside_study
from isogloss.engine.command import VERBOSE_FLAGS, Request, snakemake_command
from isogloss.engine.dag import Jobs
from isogloss.engine.detaching import BATCH_JOB, ROLE
from isogloss.engine.downloads import is_dropped
from isogloss.engine.failures import LATER, LOST, RAN_OUT
from isogloss.engine.hand_edits import edit_notices, find_edits
from isogloss.engine.launch import FOR_CLUSTER, SAME_LAUNCH, Launch
from isogloss.engine.locks import left_locked, remove_snakemakes_locks
from isogloss.engine.needs import site_of
from isogloss.engine.outdated import find_outdated, outdated_notices, tidy
from isogloss.engine.partial_report import report_what_is_current
from isogloss.engine.preview import Preview, ask_snakemake, preview
from isogloss.engine.progress import LaunchProgress, Listener
from isogloss.engine.safekeeping import bring_back, keep_in_store, note_snapshot
from isogloss.engine.slurm.placement import check_site
from isogloss.engine.slurm.queue import CONTROLLER, cancel, live_submissions
from isogloss.engine.slurm.scripts import noting_refusals
from isogloss.engine.staleness import Plan
from isogloss.engine.status import Status
from isogloss.engine.targets import wanted_files
from isogloss.names import counted
from isogloss.storage.weight_files import pieces_folder
from isogloss.store import snapshots
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import bytes_hash
from isogloss.store.job import Job, closure
from isogloss.store.migrate import migrate_store
from isogloss.study.loading import load_settings, load_study, read_config
from isogloss.study.origins import own_files
from isogloss.study.series import HELD_STEPS, SavedCheckpoint, holding, is_deleted, trainer_folder
from isogloss.study.site import share_site_file
from isogloss.study.size import refuse_too_many

RESUME = "Finished jobs are kept: the same command resumes."
_ATTEMPTS = 3
# For each kind of setback, how many launches in a row may finish no job. A full queue has no limit.
_PATIENCE = {RAN_OUT: _ATTEMPTS, LOST: 10, LATER: math.inf}


class StudyRun:
    def __init__(self, request: Request, listener: Listener) -> None:
        self.request, self._model, self._listener = request, request.model, listener
        role = os.environ.get(ROLE)
        self.status = Status(
            targets=request.targets, on_cluster=request.slurm, is_batch_job=role == BATCH_JOB
        )
        self.status.log = role and str(layout.RUN_LOG.absolute())
        if not role:  # a detached controller inherits the run's id
            os.environ[SAME_LAUNCH] = uuid.uuid4().hex
        if request.slurm:
            os.environ[FOR_CLUSTER] = "1"
        self.finished = 0
        self._snapshot: str | None = None
        self._read_study()

    def _read_study(self) -> None:
        self._config = read_config()
        self.jobs = Jobs.read(study := load_study(self._config))
        if study.series:
            saved = (
                Path(each.source) for each in study.step_models.values() if isinstance(each, SavedCheckpoint)
            )
            os.environ[HELD_STEPS] = holding(saved, filter(None, map(trainer_folder, study.series.values())))
        self.plan = Plan(self.jobs.maker)
        self._paths = wanted_files(self.jobs, self.plan, self.request.targets, self._model)
        self.needed = closure(self.jobs.maker, self._paths)
        if self.request.targets != ["all"]:  # other targets may go beyond the study's `analyses`
            refuse_too_many(self.jobs.study, len(self.needed))

    def _look_again(self) -> None:
        if read_config() != self._config:
            self._read_study()
        self.plan = Plan(self.jobs.maker)
        self.status.total, self.status.config = len(self.needed), bytes_hash(self._config)
        self.status.done = len(self.needed) - len(self.unfinished())

    def _follow_deletions(self) -> bool:
        """Read the study again if a Trainer has deleted checkpoints. Return whether that changes the jobs."""
        then = self.jobs.study.step_models
        now = load_settings(self._config).step_models if then else then
        if now.keys() == then.keys() and not any(map(is_deleted, now.values())):
            return False
        before = {job.first_output for job in self.needed}
        self._read_study()
        self._look_again()
        if changed := before != {job.first_output for job in self.needed}:
            self._listener.tell(
                "Checkpoints were deleted during the run, which goes on without the jobs that read them."
            )
        return changed

    def unfinished(self) -> list[Job]:
        return [job for job in self.needed if not self.plan.status(job).current]

    def command(self, request: Request) -> list[str]:
        if self._model:
            targets = wanted_files(self.jobs, self.plan, request.targets, self._model)
            request = replace(request, targets=targets)
        return snakemake_command(self.jobs.study, request)

    def preview(self) -> tuple[Preview, list[str]]:
        """Return the jobs that would run, and notices of the files that would be moved."""
        # The jobs are the same locally, and Snakemake plans them much faster without groups.
        local = self.command(replace(self.request, slurm=False, conda=False))
        listed = ask_snakemake(self.jobs, local) if self.request.extra else None
        edits = find_edits(self.plan)
        outdated = (path for path in find_outdated(self.plan) if path.exists() and path not in edits)
        notices = edit_notices(edits, is_planned=True)
        notices += outdated_notices(outdated, self._with_restorable(edits.values()), is_planned=True)
        return preview(self.plan, self._paths, listed), notices

    def _with_restorable(self, edited: Iterable[Path]) -> list[Job]:
        """Return the jobs that are asked for, and those whose edited results the store can put back."""
        makers = filter(None, (self.jobs.maker(str(path)) for path in edited))
        restorable = sorted(job.first_output for job in makers if not self.plan.computes(job))
        return closure(self.jobs.maker, [*self._paths, *restorable])

    def _tidy(self, remade: Iterable[Job] = ()) -> None:
        for notice in tidy(self.plan, remade):
            self._listener.tell(notice)

    def _bring_back(self) -> None:
        """Restore what is in the store, so that it costs no job, and on a cluster no submission."""
        snapshot = self._snapshot = snapshots.take(self._config, own_files(self.jobs.study))
        for job in self.jobs.every:  # all jobs, in case the study has no store yet
            keep_in_store(self.plan, job)
            note_snapshot(self.plan, job, snapshot)
        edits = find_edits(self.plan)
        wanted = self._with_restorable(name for path, name in edits.items() if path == name)
        self._tidy(wanted)
        if restored := bring_back(self.plan, wanted, snapshot):
            self._listener.tell(f"The results of {counted(len(restored), 'job')} came back from the store.")
            self._look_again()

    def _copy_models(self) -> bool:
        """Copy the Hub models' files into the study, and return whether any was outside it."""
        fetches = (
            job for job in self.needed if "checkpoint" in job.outputs and self.plan.status(job).current
        )
        models = (
            part for job in fetches for part in Checkpoint.read(Path(job.outputs["checkpoint"])).parts()
        )
        paths = (path for each in models if each.commit for path in each.paths())
        files = outside_study(file for path in paths for file in (path, *pieces_folder(path).glob("*")))
        if files:
            self._listener.tell(f"Copying the models to {layout.HUB.absolute()}, and launching what is left.")
            copy_into_study(files)
        return bool(files)

    def _launch(self, request: Request) -> tuple[int, LaunchProgress]:
        progress = LaunchProgress(self.jobs, self.unfinished(), self._listener, self.status)
        words, environment = self.command(request), noting_refusals() if request.slurm else None
        with progress.watching_slurm(request.seconds_between_looks) if request.slurm else nullcontext():
            status = events.follow(words, progress.handle, environment)
        if progress.locked:
            raise left_locked()
        if progress.interrupted or status < 0:  # Snakemake may have been killed before cleaning up
            cancel(each for each in (live_submissions() if request.slurm else ()) if each.label != CONTROLLER)
            remove_snakemakes_locks()
        if progress.interrupted:
            raise KeyboardInterrupt
        if status and not progress.total:  # Snakemake failed before any job, and has said why
            raise SystemExit(status)
        self.finished += progress.finished
        self._look_again()
        return status, progress

    def _launch_here(self, targets: list[str]) -> None:
        """Make some files on this machine first. That settles more keys, so then restore what is stored."""
        shown = [word for word in self.request.extra if word in VERBOSE_FLAGS]
        self._launch(Request(targets, cores=self.request.cores or 2, conda=self.request.conda, extra=shown))
        self._bring_back()

    def _fetch(self) -> None:
        """Download only what the targets need. For `geometry`, the only weights are the unembedding."""
        fetches = set(map(self.jobs.maker, self.jobs.targets["fetch"]))
        files = [job.first_output for job in self.unfinished() if job in fetches]
        downloads = filter(None, map(self.jobs.maker, self.plan.refetches(self._paths)))
        # A local run downloads a series' revisions as it goes, so that it holds only a few at a time.
        files += [job.first_output for job in downloads if self.request.slurm or not is_dropped(job)]
        if files:
            self._launch_here(files)

    def _check_site(self) -> None:
        studies = (self.jobs.study, *self.jobs.study.varied.values())
        cards = {model.gpus for each in studies for model in each.all_models.values()}
        check_site(site_of(self.jobs.study), {0, 1, *cards})

    def _launch_until_done(self) -> int:
        """Launch the targets, and relaunch after setbacks while that may help. Return the exit status.

        Snakemake's own `retries` would redo a group's finished members, and also repeat jobs that cannot
        succeed.
        """
        request, attempt, fruitless = self.request, 1, Counter[str]()
        while True:
            left, self.status.failed = len(self.unfinished()), []
            status, progress = self._launch(request)
            if self._follow_deletions() or (progress.model_unseen and self._copy_models()):
                continue
            if not (kinds := {str(each.setback) for each in progress.setbacks}):
                return status
            fruitless = fruitless + Counter(kinds) if len(self.unfinished()) >= left else Counter()
            if all(fruitless[kind] >= _PATIENCE[kind] for kind in kinds):
                for failure in progress.setbacks:
                    self.status.add_failure(failure)
                    self._listener.fail(failure)
                return 1
            if RAN_OUT in kinds and attempt < _ATTEMPTS:
                attempt += 1
                self._listener.tell(
                    f"Asking for {attempt} times the memory and time, within the site's limits."
                )
                request = replace(request, extra=[*request.extra, "--attempt", str(attempt)])
            if progress.watcher and (most := progress.watcher.most_at_once):
                request = replace(request, extra=[*request.extra, "--jobs", str(most)])
            if fruitless[LATER]:
                time.sleep(min(fruitless[LATER], 10) * request.seconds_between_looks)
            self.status.waiting = []
            self._bring_back()

    def _launch_all(self) -> int:
        request = self.request
        if request.slurm and request.targets != ["fetch"]:
            self._check_site()
            # Download first. That also gives the models' sizes, which the resource requests need.
            self._fetch()
        # These cheap jobs settle the keys of later ones, many of which then turn out to be stored.
        first = self.plan.upgrades(self.needed)
        if self.jobs.study.reuse:
            first += [job.first_output for job in self.needed if not job.needed and self.plan.computes(job)]
        if first and set(request.extra) <= set(VERBOSE_FLAGS):
            self._launch_here(first)
        status = self._launch_until_done()
        if request.conda and "fetch" in request.targets:
            self._create_envs(["all"])
        self._tidy()  # Snakemake calls no hook when the targets need no job
        return status

    def _create_envs(self, targets: list[str]) -> None:
        self._launch(Request(targets, conda=True, extra=["--conda-create-envs-only"]))

    def _begin(self) -> None:
        if self.request.slurm:
            share_site_file()
        migrate_store(self.jobs.maker)
        self._look_again()
        self._bring_back()

    def execute(self) -> int:
        """Make the targets and a report, and return the exit status.

        The caller must hold the study's lock.
        """
        self._begin()
        # Snakemake would take seconds to find that nothing is left.
        has_work = "fetch" in self.request.targets or self.request.extra or self.unfinished()
        status = self._launch_all() if has_work else 0
        report_what_is_current(self.plan, Launch.new([], self._snapshot), set(self.needed) if status else ())
        return status

    def prepare(self) -> None:
        """Do the downloads and checks that may fail, before a detached controller takes over."""
        self._begin()
        if self.request.slurm:
            self._check_site()
        self._fetch()
        if self.request.conda:
            self._create_envs(self.request.targets)
        if self.request.slurm:  # refuses a job that the partition has no room for
            ask_snakemake(self.jobs, self.command(self.request))

    def gpu_faults(self, since: datetime) -> list[str]:
        """Return the reason for each heavy job that fell back from its GPU to the CPU after `since`."""
        records = filter(None, (self.plan.status(job).record for job in self.needed if job.gpu))
        recent = (record for record in records if datetime.fromisoformat(record["started"]) >= since)
        return list({each["key"]: each["gpu_fault"] for each in recent if "gpu_fault" in each}.values())
