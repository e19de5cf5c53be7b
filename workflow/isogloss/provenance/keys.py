"""Makes Snakemake's staleness follow content. It reads the rules, and knows no step.

Snakemake compares times. So every job has one more input, `due`: a file that each launch rewrites. It is
`ancient()` for a job that is current, and otherwise it is newer than the job's outputs.
"""

import os
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from typing import Any

from snakemake.io import ancient
from snakemake.logging import logger

from isogloss import layout
from isogloss.provenance.job import Job, closure
from isogloss.provenance.launch import EVERYTHING, Launch, shell_command
from isogloss.provenance.outdated import set_aside_outdated
from isogloss.provenance.plan import Plan, edit_notice
from isogloss.provenance.rules import Rules
from isogloss.provenance.unfinished import report_failure

_CLOCK_NS = 2 * 10**9  # some file systems keep whole seconds
_SENTINEL = str(layout.LAUNCH)
_LAUNCHES: list[Launch] = []  # one for the process, though a module is read once for each `use rule`


def _begin(workflow: Any) -> Launch:
    if not workflow.is_main_process:  # on a cluster, each job reads the Snakefile again
        return Launch.read()
    asked = workflow.dag_settings
    names = [*asked.forcerun, *(asked.targets if asked.forcetargets else ())]
    return Launch.begin([EVERYTHING] if asked.forceall else [os.path.relpath(name) for name in names])


def _launch(workflow: Any) -> Launch:
    if not _LAUNCHES:
        _LAUNCHES.append(_begin(workflow))
    return _LAUNCHES[0]


class Keys:
    def __init__(self, workflow: Any, seed: int) -> None:
        self._workflow, self._seed = workflow, seed
        self._rules = Rules(workflow)
        self._settled: dict[Job, bool] = {}
        self._asked: dict[Job, None] = {}  # the jobs of Snakemake's DAG
        self._warned: set[str] = set()
        self._new_groups: set[str] = set()
        self._needs_gpu = cache(self._find_need)
        self._look_again = lru_cache(1)(lambda _finished: Plan(self._rules.maker))
        self.in_conda = any(each.name == "CONDA" for each in workflow.deployment_settings.deployment_method)
        self.RUN = shell_command(self.in_conda)

    @cached_property
    def _plan(self) -> Plan:
        return Plan(self._rules.maker, _launch(self._workflow).forces)

    def due(self, refetch: str | None = None) -> Callable[[Any], Any]:
        """For `input:`. A rule that reads a model's own files names the `refetch` that brings them back."""
        rule = cache(lambda: self._rules.name_of(sentinel))

        def sentinel(wildcards: Any) -> Any:
            if not self._workflow.is_main_process:
                return ancient(_SENTINEL)
            job = self._rules.job(rule(), wildcards)
            self._asked[job] = None
            if job.group and self._plan.computes(job) and not self._plan.placed(job):
                self._new_groups.add(job.group)
            return (
                ancient(_SENTINEL)
                if self._settle(job)
                else [_SENTINEL, *filter(None, [self._plan.refetch(job)])]
            )

        sentinel.refetch = refetch  # type: ignore[attr-defined]
        return sentinel

    def job(self, _wildcards: Any, output: Any) -> str:
        """For `params:`."""
        job = None if self._workflow.dryrun else self._rules.maker(str(output[0]))
        return _launch(self._workflow).order(job, self._seed) if job else ""

    def refetches(self, paths: Callable[[], Iterable[str]]) -> Callable[[Any], list[str]]:
        """For a target's `input:`. The downloads that making these files would wait for."""

        def downloads(_wildcards: Any) -> list[str]:
            return self._plan.refetches(paths())

        downloads.refetch = None  # type: ignore[attr-defined]
        return downloads

    def avoiding(self, step: str, paths: Iterable[str]) -> list[str]:
        """Those of the files that no job of this step lies behind."""
        paths, behind = list(map(str, paths)), set[Job | None]()
        for job in closure(self._rules.maker, paths):
            if job.step == step or not behind.isdisjoint(map(self._rules.maker, job.inputs.values())):
                behind.add(job)
        return [path for path in paths if self._rules.maker(path) not in behind]

    def _settle(self, job: Job) -> bool:
        """Whether Snakemake can leave the job and all before it alone. Readies its outputs either way."""
        if job not in self._settled:
            makers = filter(None, map(self._rules.maker, job.inputs.values()))
            settled = self._settled[job] = all([*map(self._settle, makers), self._plan.status(job).current])
            if not self._workflow.dryrun:  # Snakemake deletes a job's outputs before it runs
                self._plan.keep(job, at_risk=not settled)
            _date(job, settled)
            if job.rule not in self._warned and self._plan.edited([job]):
                self._warned.add(job.rule)
                logger.warning(edit_notice([job.rule], "snakemake"))
        return self._settled[job]

    def needs_gpu(self, rule: str, wildcards: Any) -> bool:
        """For `resources:`, which Snakemake asks for again just before it submits a job.

        By then the jobs before it may have given their old bytes, so that it only restores. The members of a
        group must all ask for the same, so they get one answer.
        """
        job = self._rules.job(rule, wildcards)
        if not job.group or job.group in self._new_groups or not self._workflow.is_main_process:
            return True
        return self._needs_gpu(job.group, sum(1 for _ in self._workflow.dag.finished_jobs))

    def _find_need(self, group: str, finished: int) -> bool:
        plan, launch = self._look_again(finished), _launch(self._workflow)
        members = (job for job in self._asked if job.group == group and not self._settled[job])
        return any(launch.forces(job) or plan.computes(job) for job in members)

    def tidy(self) -> None:
        """For when a launch starts, and when it ends."""
        set_aside_outdated(Plan(self._rules.maker))

    def report_failure(self) -> None:
        """Snakemake builds no report after a failure, but the other models' results are worth one."""
        if (report := self._rules.maker(str(layout.REPORT))) in self._asked:
            report_failure(Plan(self._rules.maker), report, _launch(self._workflow), self._seed)


def _date(job: Job, settled: bool) -> None:
    """Outputs must be older than the launch, and current ones no older than their inputs.

    A copy of the study, or a node's clock, leaves them with any time.
    """
    latest = os.stat(_SENTINEL).st_mtime_ns - _CLOCK_NS
    newest = max((os.stat(path).st_mtime_ns for path in job.inputs.values()), default=0) if settled else 0
    for path in (*job.outputs.values(), job.benchmark):
        if path and os.path.exists(path):
            own = os.stat(path).st_mtime_ns
            if (time := min(max(own, newest), latest)) != own:
                os.utime(path, ns=(time, time))
