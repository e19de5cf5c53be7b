"""The object that rule files use as `keys`. It makes Snakemake rerun a job when the job's key changes.

Snakemake decides by modification times. So every job has an extra input, `due`, a file that each launch
rewrites. For a current job it is marked `ancient()`. For any other job it is newer than the outputs.
"""

import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient, local

from isogloss import layout
from isogloss.bundle import ENVS
from isogloss.engine.conda import prepare_conda
from isogloss.engine.due import due_jobs_of
from isogloss.engine.internals.invocation import Invocation
from isogloss.engine.internals.rules import Scope
from isogloss.engine.launch import FOR_CLUSTER, SAME_LAUNCH, shell_command
from isogloss.engine.needs import Needs
from isogloss.engine.outdated import tidy
from isogloss.engine.partial_report import report_what_is_current
from isogloss.engine.snakefile import Opened
from isogloss.engine.staleness import Plan
from isogloss.store.job import Job, avoiding
from isogloss.store.records import read_record
from isogloss.study.origins import reused_studies
from isogloss.study.series import is_deleted
from isogloss.study.wildcards import wildcard_values


class Directives:
    """The study's rules have one instance, and each variant's rules have their own."""

    def __init__(self, invocation: Invocation, opened: Opened) -> None:
        self._invocation, self._due = invocation, due_jobs_of(invocation, opened)
        self._rules = self._due.rules
        self._scope = Scope(
            opened.variant, opened.study.seed, reused_studies(opened.study), wildcard_values(opened.study)
        )
        self._deleted = {name for name, model in opened.study.step_models.items() if is_deleted(model)}
        self._plan_at_start = Plan(self._rules.maker)
        self.RUN = shell_command(invocation.in_conda)
        self.needs = Needs(
            opened.study, opened.variant, invocation.on_cluster, self._due.needs_gpu, invocation.is_submitted
        )
        self._due.limits[opened.variant] = self.needs.limits
        for_gpu_nodes = (invocation.on_cluster or FOR_CLUSTER in os.environ) and self.needs.site.use_gpus
        self.torch_env = str(ENVS / ("torch-cuda.yaml" if for_gpu_nodes else "torch.yaml"))
        if invocation.in_conda and invocation.is_main:
            prepare_conda(for_gpu_nodes)

    def complete(self, rules: Any) -> None:
        """Give the rules that were made from templates their `due`, `step`, `code` and `log`."""
        self._rules.complete(rules, self.due, self._due.submission, self._due.priority)

    def due(
        self, refetch: str | None = None, after: str | None = None, spared_by: str | None = None
    ) -> Callable[[Any], Any]:
        """Return the input function for a rule's `due`. The files named here are not part of the job's key.

        `refetch` is the output of the job that downloads the model's files again if they have left the cache.
        `after` is the output of a check that may refuse the model: until it passes, the job neither runs nor
        counts as current. `spared_by` is an optional check, which the job waits for only if the check is
        going to run anyway.
        """
        rule = cache(lambda: self._rules.name_of(sentinel))

        def sentinel(wildcards: Any) -> Any:
            path = self._due.launch.path
            if not self._invocation.is_main:
                return ancient(path)
            awaited = self._due.awaited(self._rules.job(rule(), wildcards))
            # `local` stops Snakemake from adding a variant's prefix to a path that already has it.
            return ancient(path) if awaited is None else [path, *map(local, awaited)]

        vars(sentinel).update(refetch=refetch, after=after, spared_by=spared_by, scope=self._scope)
        return sentinel

    def job(self, _wildcards: Any, output: Any) -> str:
        """Return the job's order (the JSON that the runner reads), as a rule's param `job`."""
        if not (job := output and self._rules.maker(str(output[0]))):
            raise WorkflowError("A rule from a template needs outputs, and `keys.complete(rules)` after it.")
        return "" if self._invocation.is_dry else self._due.order(job)

    def refetches(self, paths: Callable[[], Iterable[str]]) -> Callable[[Any], list[str]]:
        """Return a function for a target's `input:`, which lists the downloads that these files wait for."""

        def downloads(_wildcards: Any) -> list[str]:
            return list(map(local, self._due.plan.refetches(paths())))

        vars(downloads).update(refetch=None)
        return downloads

    def without_forward_pass(self, paths: Iterable[str]) -> list[str]:
        """Return those of the files that can be made without loading any model's weights."""
        return avoiding(self._rules.maker, list(map(str, paths)), lambda job: job.loads_weights)

    def of_steps(self, paths: list[str]) -> Callable[[Any], list[str]]:
        """Return an input function that lists these files of series' checkpoints, if they can be made.

        For a deleted checkpoint, results that exist or are stored are listed. Results that would need its
        weights again are left out.
        """
        obtainable = cache(lambda: self._obtainable(paths))

        def listed(_wildcards: Any) -> list[str]:
            return obtainable()

        vars(listed).update(of_steps=paths)
        return listed

    def _obtainable(self, paths: list[str]) -> list[str]:
        def is_lost(job: Job | None) -> bool:
            return job is not None and job.wildcards.get("model") in self._deleted

        def is_impossible(job: Job) -> bool:
            return is_lost(job) and job.reads_model and self._plan_at_start.computes(job)

        if not self._deleted:
            return paths
        if layout.EXPORT_NOTE.exists():  # an export has records of its intermediates, but not the files
            return [path for path in paths if read_record(path) or not is_lost(self._rules.maker(path))]
        return avoiding(self._rules.maker, paths, is_impossible)

    def tidy(self, remade: Iterable[Job] | None = None) -> None:
        """Move outdated results aside, and say so. `remade` defaults to the jobs of this launch."""
        for notice in tidy(Plan(self._rules.maker), self._due.asked if remade is None else remade):
            print(notice, file=sys.stderr, flush=True)

    def finish(self, has_failed: bool) -> None:
        """End a launch by tidying and reporting what is current, unless `isogloss run` will do that."""
        if SAME_LAUNCH not in os.environ:
            self.tidy(remade=())
            tried = self._due.asked if has_failed else ()
            report_what_is_current(Plan(self._rules.maker), self._due.launch, tried)
