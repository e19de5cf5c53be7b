"""Tells Snakemake, as it builds its DAG, which jobs are due and what else they must wait for."""

import atexit
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, cached_property, lru_cache
from typing import Any

from snakemake.logging import logger

from isogloss import layout
from isogloss.engine.code_digest import code_digest
from isogloss.engine.command import usable_megabytes
from isogloss.engine.dag import Jobs
from isogloss.engine.downloads import is_dropped, turns
from isogloss.engine.execution.agenda import write_agenda
from isogloss.engine.internals.invocation import Invocation
from isogloss.engine.internals.rules import Rules
from isogloss.engine.launch import Launch
from isogloss.engine.locks import study_lock
from isogloss.engine.safekeeping import keep_in_store, note_snapshot
from isogloss.engine.slurm.grouping import Demand, divide
from isogloss.engine.slurm.limits import Limits
from isogloss.engine.snakefile import Opened
from isogloss.engine.staleness import Plan, edit_notice
from isogloss.engine.timestamps import Timestamps
from isogloss.errors import UserError
from isogloss.store import snapshots
from isogloss.store.job import Job, closure
from isogloss.store.migrate import migrate_store
from isogloss.study.loading import read_config
from isogloss.study.origins import own_files

_GIVEN_GPUS = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE")
_IDLE_SHARE = 4  # idle workers, which Snakemake does not count, keep at most a quarter of the memory
_KNOWN: list["DueJobs"] = []


def due_jobs_of(invocation: Invocation, opened: Opened) -> "DueJobs":
    """Return the workflow's single `DueJobs`, although the Snakefile is read again for each variant."""
    if not (_KNOWN and _KNOWN[0].invocation.workflow is invocation.workflow):
        _KNOWN[:] = [DueJobs(invocation, opened)]
    return _KNOWN[0]


@lru_cache(1)
def _plan_under(_config: bytes) -> Plan:
    return Plan(Jobs.read_apart().maker)


class DueJobs:
    def __init__(self, invocation: Invocation, opened: Opened) -> None:
        self.invocation, self._opened, self.rules = invocation, opened, Rules(invocation.workflow)
        self.asked: dict[Job, None] = {}  # the jobs of Snakemake's DAG
        self._settled: dict[Job, bool] = {}
        self._warned: set[str] = set()
        self._new_groups: set[str] = set()
        # For each variant, a function from "needs a GPU" to the partition's limits.
        self.limits: dict[str | None, Callable[[bool], Limits]] = {}
        self._needs_gpu = cache(self._find_need)
        self._look_again = lru_cache(1)(lambda _finished: Plan(self.rules.maker))

    @cached_property
    def launch(self) -> Launch:
        """This launch. If jobs will run, its first use locks the study and takes a snapshot."""
        if not self.invocation.is_main:
            return Launch.read()
        snapshot = None
        if not self.invocation.is_dry:
            if self.invocation.takes_lock:
                atexit.register((held := ExitStack()).close)
                held.enter_context(study_lock())
            migrate_store(self.rules.maker)
            snapshot = snapshots.take(self._opened.config, own_files(self._opened.study))
        return Launch.new(self.invocation.forced, snapshot).written()

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.rules.maker, self.launch.forces)

    @cached_property
    def _times(self) -> Timestamps:
        return Timestamps(self.launch.path)

    def awaited(self, job: Job) -> list[str] | None:
        """Return the files that the job must wait for besides its inputs, or None if it need not run."""
        self.asked[job] = None
        if self._settle(job):
            return None
        code_digest(job.code)  # cache the digest now, together with the rule's version
        if not self.plan.computes(job):
            return job.after
        if job.group and not (job.variant or job.reuse or self.plan.placed(job)):
            self._new_groups.add(job.group)
        if (leader := self.plan.leader(job)) is not job:  # this job will only restore the leader's result
            return [*job.after, leader.first_output]
        if is_dropped(job):
            return self._turns.get(job, [])
        return [*job.after, *self.plan.downloads(job), *filter(None, [self._model_check(job)])]

    @cached_property
    def _wanted(self) -> dict[Job, None]:
        return dict.fromkeys(closure(self.rules.maker, self.rules.files_of(self.invocation.targets)))

    @cached_property
    def _turns(self) -> dict[Job, list[str]]:
        """The files that each temporary download waits for. None on a cluster, where downloads come first."""
        due = () if self.invocation.on_cluster else filter(self.plan.computes, self._wanted)
        return turns(self.rules.maker, due)

    def _model_check(self, job: Job) -> str | None:
        """Return the model check that this job should wait for, so that a failing model costs no GPU time."""
        judge = self.rules.maker(job.spared_by) if job.spared_by else None
        return job.spared_by if judge and self.plan.computes(judge) and judge in self._wanted else None

    def _settle(self, job: Job) -> bool:
        """Return whether the job and all upstream jobs are current.

        Also store its outputs and fix their times.
        """
        if job not in self._settled:
            makers, status = filter(None, map(self.rules.maker, job.needed)), self.plan.status(job)
            settled = self._settled[job] = all([*map(self._settle, makers), status.current])
            if self.launch.snapshot:  # Snakemake deletes a job's outputs before it runs
                keep_in_store(self.plan, job, at_risk=not settled)
                note_snapshot(self.plan, job, self.launch.snapshot)
            (self._times.settle if settled else self._times.date)(job)
            if job.rule not in self._warned and self.plan.edited([job]):
                self._warned.add(job.rule)
                logger.warning(edit_notice([job.rule], "snakemake"))
        return self._settled[job]

    def _before(self, job: Job) -> list[Job]:
        leader = self.plan.leader(job) if self.plan.computes(job) else job
        return [*filter(None, map(self.rules.maker, job.needed)), *([] if leader is job else [leader])]

    @cached_property
    def _submissions(self) -> dict[Job, str]:
        def demand(job: Job) -> Demand:
            return Demand(*self.rules.request(job), self.limits[job.variant](job.gpu))

        try:
            return divide((job for job in self._wanted if not self._settle(job)), demand, self._before)
        except UserError as error:
            sys.exit(str(error))

    def submission(self, job: Job) -> str:
        """Return the name of the SLURM job that this job is to run in."""
        # The fallback is for a job that only a user's own rule asks for.
        return self._submissions.get(job) or f"{job.group}-0"

    def order(self, job: Job) -> str:
        changed = str(layout.CONFIG) if self._is_reconfigured(job) else None
        return self.launch.order(job, changed, warm=True, local=self._for_workers if job.gpu else None)

    @cached_property
    def _for_workers(self) -> dict[str, Any] | None:
        """The settings that tell local workers when to free their models. A cluster's workers need none."""
        if self.invocation.on_cluster:
            return None
        write_agenda(layout.AGENDA, (job for job in self._wanted if job.gpu and self.plan.computes(job)))
        return {"agenda": str(layout.AGENDA), "spare_megabytes": usable_megabytes() // _IDLE_SHARE}

    @cached_property
    def _leading_to_weights(self) -> set[Job]:
        return set(closure(self.rules.maker, (job.first_output for job in self._wanted if job.loads_weights)))

    @cached_property
    def _places(self) -> dict[str | None, float]:
        models = dict.fromkeys([None, *(job.wildcards.get("model") for job in self._wanted)])
        return {model: place / len(models) for place, model in enumerate(models)}

    def priority(self, job: Job) -> float:
        """Return a job's `priority:`, so that a local run finishes one model before it loads the next.

        Jobs that load weights go first, and then the jobs that they depend on.
        """
        if self.invocation.on_cluster or self.invocation.is_dry:
            return 0
        urgency = job.loads_weights + (job in self._leading_to_weights)
        return urgency - self._places.get(job.wildcards.get("model"), 0)

    def _is_reconfigured(self, job: Job) -> bool:
        """Return whether the config has changed since the launch, and no longer asks for this result."""
        try:
            if (config := read_config()) == self._opened.config:
                return False
            today = _plan_under(config)
        except UserError:  # the user is in the middle of an edit
            return False
        if namesake := today.maker(job.first_output):
            return today.recipe(namesake) != self.plan.recipe(job)
        return job.code.startswith("isogloss.")  # a user's own rule is not among today's jobs

    def needs_gpu(self, rule: str, wildcards: Any) -> bool:
        """Return whether the job's submission needs a GPU. Snakemake asks again just before it submits.

        By then, upstream jobs may have produced the same bytes as before, in which case this job only
        restores its result. All members of a group must ask for the same resources, so they get the same
        answer.
        """
        if not self.invocation.is_main:  # srun refuses a GPU that the submission did not get
            return any(os.environ.get(name) for name in _GIVEN_GPUS)
        job = self.rules.job(rule, wildcards)
        if not job.group or job.group in self._new_groups:
            return True
        return self._needs_gpu(job.group, self.invocation.n_finished, len(self.asked))

    def _find_need(self, group: str, finished: int, _asked: int) -> bool:
        plan = self._look_again(finished)
        members = (job for job in self.asked if job.group == group and not self._settled[job])
        return any(self.launch.forces(job) or plan.computes(job) for job in members)
