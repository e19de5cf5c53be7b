"""What a rule uses to make its staleness follow content. It knows no step.

Snakemake compares times. So every job has one more input, `due`: a file that each launch rewrites. It is
`ancient()` for a job that is current, and otherwise it is newer than the job's outputs.
"""

import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from snakemake.io import ancient, local

from isogloss.provenance.job import avoiding
from isogloss.provenance.launch import SAME_LAUNCH, shell_command
from isogloss.provenance.outdated import tidy
from isogloss.provenance.plan import Plan
from isogloss.provenance.rules import Scope
from isogloss.provenance.staleness import staleness_of
from isogloss.provenance.unfinished import report_what_is_current
from isogloss.study.snakefile import Opened
from isogloss.study.wildcards import wildcard_values


class Keys:
    """For the rules of a study, or of one of its variants."""

    def __init__(self, workflow: Any, opened: Opened) -> None:
        self._workflow, self._shared = workflow, staleness_of(workflow, opened)
        self._rules = self._shared.rules
        self._scope = Scope(opened.variant, opened.study.seed, wildcard_values(opened.study))
        self.needs_gpu, self.make_local = self._shared.needs_gpu, self._rules.make_local
        self.in_conda = any(each.name == "CONDA" for each in workflow.deployment_settings.deployment_method)
        self.RUN = shell_command(self.in_conda)

    def due(
        self, refetch: str | None = None, after: str | None = None, spared_by: str | None = None
    ) -> Callable[[Any], Any]:
        """For `input:`. A rule that reads a model's own files names the `refetch` that brings them back.

        `after` is the output of a job that may refuse the model. It is no part of the key, but until it is
        made the job neither runs nor counts as current. `spared_by` is such an output that the job does not
        need, and waits for only in a launch that makes it anyway.
        """
        rule = cache(lambda: self._rules.name_of(sentinel))

        def sentinel(wildcards: Any) -> Any:
            path = self._shared.launch.path
            if not self._workflow.is_main_process:
                return ancient(path)
            awaited = self._shared.awaited(self._rules.job(rule(), wildcards))
            # `local` keeps a variant's folders out of a path that is whole already.
            return ancient(path) if awaited is None else [path, *map(local, awaited)]

        vars(sentinel).update(refetch=refetch, after=after, spared_by=spared_by, scope=self._scope)
        return sentinel

    def job(self, _wildcards: Any, output: Any) -> str:
        """For `params:`."""
        job = None if self._workflow.dryrun else self._rules.maker(str(output[0]))
        return self._shared.order(job) if job else ""

    def refetches(self, paths: Callable[[], Iterable[str]]) -> Callable[[Any], list[str]]:
        """For a target's `input:`. The downloads that making these files would wait for."""

        def downloads(_wildcards: Any) -> list[str]:
            return list(map(local, self._shared.plan.refetches(paths())))

        vars(downloads).update(refetch=None)
        return downloads

    def avoiding(self, step: str, paths: Iterable[str]) -> list[str]:
        """Those of the files that no job of this step lies behind."""
        return avoiding(self._rules.maker, list(map(str, paths)), lambda job: job.step == step)

    def tidy(self) -> None:
        """For when a launch starts."""
        asked = {path for job in self._shared.asked for path in job.outputs.values()}
        for notice in tidy(Plan(self._rules.maker), asked):
            print(notice, file=sys.stderr, flush=True)

    def finish(self, has_failed: bool) -> None:
        """For when a launch ends. `isogloss run` may launch several times, and reports after the last."""
        for notice in tidy(Plan(self._rules.maker)):
            print(notice, file=sys.stderr, flush=True)
        if SAME_LAUNCH not in os.environ:
            tried = self._shared.asked if has_failed else ()
            report_what_is_current(Plan(self._rules.maker), self._shared.launch, tried)
