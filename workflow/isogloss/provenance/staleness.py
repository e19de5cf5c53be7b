"""What one process of Snakemake knows of its launch: which jobs are current, and what the rest wait for."""

import atexit
import os
from contextlib import ExitStack
from functools import cache, cached_property, lru_cache
from typing import Any

from snakemake.logging import logger

from isogloss import layout
from isogloss.errors import UserError
from isogloss.provenance import snapshots
from isogloss.provenance.code import code_digest
from isogloss.provenance.dates import Dates
from isogloss.provenance.job import Job, closure
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.launch import EVERYTHING, Launch
from isogloss.provenance.locks import study_lock
from isogloss.provenance.migration import migrate_store
from isogloss.provenance.plan import Plan, edit_notice
from isogloss.provenance.rules import Rules
from isogloss.study.loading import read_config
from isogloss.study.origins import own_files
from isogloss.study.snakefile import Opened

_GIVEN_GPUS = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE")
_KNOWN: list["Staleness"] = []


def staleness_of(workflow: Any, opened: Opened) -> "Staleness":
    """One for a workflow, though the Snakefile is read for each variant and each `use rule`."""
    if not (_KNOWN and _KNOWN[0].workflow is workflow):
        _KNOWN[:] = [Staleness(workflow, opened)]
    return _KNOWN[0]


@lru_cache(1)
def _plan_under(_config: bytes) -> Plan:
    return Plan(Jobs.read_apart().maker)


class Staleness:
    def __init__(self, workflow: Any, opened: Opened) -> None:
        self.workflow, self._opened, self.rules = workflow, opened, Rules(workflow)
        self.asked: dict[Job, None] = {}  # the jobs of Snakemake's DAG
        self._settled: dict[Job, bool] = {}
        self._warned: set[str] = set()
        self._new_groups: set[str] = set()
        self._needs_gpu = cache(self._find_need)
        self._look_again = lru_cache(1)(lambda _finished: Plan(self.rules.maker))

    @cached_property
    def launch(self) -> Launch:
        if not self.workflow.is_main_process:  # on a cluster, each job reads the Snakefile again
            return Launch.read()
        asked, executing, snapshot = self.workflow.dag_settings, self.workflow.execution_settings, None
        if executing and not self.workflow.dryrun:
            if executing.lock:
                atexit.register((held := ExitStack()).close)
                held.enter_context(study_lock())
            migrate_store(self.rules.maker)
            snapshot = snapshots.take(self._opened.config, own_files(self._opened.study))
        names = [*asked.forcerun, *(asked.targets if asked.forcetargets else ())]
        return Launch.begin([EVERYTHING] if asked.forceall else list(map(os.path.relpath, names)), snapshot)

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.rules.maker, self.launch.forces)

    @cached_property
    def _dates(self) -> Dates:
        return Dates(self.launch.path)

    def awaited(self, job: Job) -> list[str] | None:
        """The files that the job must wait for besides its inputs. None where it need not run."""
        self.asked[job] = None
        if self._settle(job):
            return None
        code_digest(job.code)  # remembered from now, when the rule's version was read
        if not self.plan.computes(job):
            return job.after
        if job.group and not job.variant and not self.plan.placed(job):
            self._new_groups.add(job.group)
        if (leader := self.plan.leader(job)) is not job:  # then it only restores
            return [*job.after, next(iter(leader.outputs.values()))]
        return [*job.after, *filter(None, [self.plan.refetch(job), self._sparing(job)])]

    @cached_property
    def _wanted(self) -> set[Job]:
        targets = self.workflow.dag_settings.targets or [self.workflow.default_target]
        return set(closure(self.rules.maker, self.rules.files_of(targets)))

    def _sparing(self, job: Job) -> str | None:
        """A refusal that this launch may yet meet, after which the job's work would be wasted."""
        judge = self.rules.maker(job.spared_by) if job.spared_by else None
        return job.spared_by if judge and self.plan.computes(judge) and judge in self._wanted else None

    def _settle(self, job: Job) -> bool:
        """Whether Snakemake can leave the job and all before it alone. Readies its outputs either way."""
        if job not in self._settled:
            makers, status = filter(None, map(self.rules.maker, job.needed)), self.plan.status(job)
            settled = self._settled[job] = all([*map(self._settle, makers), status.current])
            if self.launch.snapshot:  # Snakemake deletes a job's outputs before it runs
                self.plan.keep(job, at_risk=not settled)
                self.plan.note(job, self.launch.snapshot)
            (self._dates.settle if settled else self._dates.date)(job)
            if job.rule not in self._warned and self.plan.edited([job]):
                self._warned.add(job.rule)
                logger.warning(edit_notice([job.rule], "snakemake"))
        return self._settled[job]

    def order(self, job: Job) -> str:
        return self.launch.order(job, str(layout.CONFIG) if self._is_reconfigured(job) else None, warm=True)

    def _is_reconfigured(self, job: Job) -> bool:
        """Whether the config has changed since the launch, so that it no longer asks for this result."""
        try:
            if (config := read_config()) == self._opened.config:
                return False
            today = _plan_under(config)
        except UserError:  # half-way through an edit
            return False
        if namesake := today.maker(next(iter(job.outputs.values()))):
            return today.recipe(namesake) != self.plan.recipe(job)
        return job.code.startswith("isogloss.")  # a user's own rule is not among today's jobs

    def needs_gpu(self, rule: str, wildcards: Any) -> bool:
        """For `resources:`, which Snakemake asks for again just before it submits a job.

        By then the jobs before it may have given their old bytes, so that it only restores. The members of a
        group must all ask for the same, so they get one answer.
        """
        if not self.workflow.is_main_process:  # srun refuses a GPU that the submission did not get
            return any(os.environ.get(name) for name in _GIVEN_GPUS)
        job = self.rules.job(rule, wildcards)
        if not job.group or job.group in self._new_groups:
            return True
        return self._needs_gpu(job.group, sum(1 for _ in self.workflow.dag.finished_jobs), len(self.asked))

    def _find_need(self, group: str, finished: int, _asked: int) -> bool:
        plan = self._look_again(finished)
        members = (job for job in self.asked if job.group == group and not self._settled[job])
        return any(self.launch.forces(job) or plan.computes(job) for job in members)
