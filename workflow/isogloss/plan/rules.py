"""What the rules ask of the plan: their inputs, outputs, logs and commands.

Snakemake compares times. So every input that is current is `ancient()`, which triggers nothing, and a job
that must run also gets a file that each launch rewrites, which always triggers.
"""

import os
import re
import shlex
import subprocess
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from isogloss import bundle, layout
from isogloss.config_file import load_study
from isogloss.errors import UserError
from isogloss.plan.conda import link_package, prefer_cuda_builds
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import GPU_STEPS, Job, Recipe, job
from isogloss.plan.needs import Needs
from isogloss.plan.outdated import set_aside_outdated
from isogloss.plan.targets import wildcard_values, wildcards_of
from isogloss.plan.unfinished import partial_report
from isogloss.provenance.code import code_digest
from isogloss.provenance.records import canonical
from isogloss.provenance.revision import revision
from isogloss.report.contents import FIGURES


class Rules:
    def __init__(self, workflow: Any) -> None:
        if workflow.config:
            sys.exit(f"--config and --configfile are not read. Put settings in {layout.CONFIG}.")
        try:
            self.study = load_study()
        except UserError as error:
            sys.exit(str(error))
        if workflow.remote_exec:
            # Snakemake does not hand the profile's limit on to a submitted job, whose members would then
            # ask for a GPU each.
            workflow.register_resource("slot", 1)
        self._on_cluster = "slot" in workflow.global_resources  # from the SLURM profile
        self.needs = Needs(self.study, self._on_cluster)
        self._plan = Plan(self.study)
        self._wants_report = False
        # On a cluster, each job reads the Snakefile again, only to run what it was told to.
        self._is_launch = bool(workflow.is_main_process)
        self._uses_conda = any(
            each.name == "CONDA" for each in workflow.deployment_settings.deployment_method
        )
        if self._is_launch:
            layout.SCRATCH.mkdir(parents=True, exist_ok=True)
            draft = layout.LAUNCH.with_suffix(f".{os.getpid()}")
            draft.write_text(canonical({"launch": uuid.uuid4().hex, **revision(bundle.ROOT)}))
            draft.replace(layout.LAUNCH)
            if self._uses_conda:
                link_package()
            if self._uses_conda and self._on_cluster:
                prefer_cuda_builds(self.study)

    def constraints(self) -> dict[str, str]:
        """Only the study's own names match a wildcard, so a file of another study is no target."""
        values = wildcard_values(self.study)
        return {name: "|".join(map(re.escape, each)) or "(?!)" for name, each in values.items()}

    def target(self, name: str) -> Callable[[Any], list[str]]:
        return lambda _: [str(path) for each in self._plan.target(name) for path in each.outputs.values()]

    def inputs(self, step: str) -> Callable[[Any], list[Any]]:
        def files(wildcards: Any) -> list[Any]:
            wanted = job(step, **dict(wildcards.items()))
            self._wants_report |= step == "report"
            # Raw files are left to the key: Snakemake would trip on a brace in a name, or a future date.
            upstream = self._plan.recipe(wanted).upstream.values()
            if not (self._is_launch and self._plan.reason(wanted)):
                return [ancient(str(needed.path)) for needed in upstream]
            _predate_launch([*wanted.outputs.values(), *(needed.path for needed in upstream)])
            paths = [
                str(path) if self._plan.reason(maker) else ancient(str(path)) for maker, path in upstream
            ]
            refetch = self._plan.refetch(wanted)
            return [*paths, str(layout.LAUNCH), *map(str, refetch.outputs.values() if refetch else ())]

        return files

    @staticmethod
    def outputs(step: str) -> list[str]:
        return list(layout.OUTPUTS[step].values())

    @staticmethod
    def output(step: str, name: str) -> str:
        return layout.OUTPUTS[step][name]

    @staticmethod
    def labels(step: str) -> dict[str, Any]:
        """For `snakemake --report`."""
        entry, names = FIGURES[step], wildcards_of(step)
        return {
            "caption": str(bundle.REPORT / "captions" / f"{step}.rst"),
            "category": entry.section,
            "labels": {"figure": entry.title, **{name: f"{{{name}}}" for name in names}},
        }

    @staticmethod
    def log(step: str) -> str:
        return layout.log(step, wildcards_of(step))

    @staticmethod
    def benchmark(step: str) -> str:
        return layout.benchmark(step, wildcards_of(step))

    def _words(self, wanted: Job, recipe: Recipe) -> list[str]:
        # -P keeps the study's own files off the import path.
        words = ["-P", "-m", f"isogloss.steps.{wanted.step}", "--step", wanted.step]
        words += ["--code", code_digest(wanted.step), f"--seed={self.study.seed}"]
        words += ["--wildcards", canonical(wanted.wildcards), "--settings", canonical(recipe.settings)]
        words += [
            "--options",
            canonical({**recipe.options, **self._placement(wanted.step, wanted.wildcards)}),
        ]
        words += ["--raw", canonical({role: str(path) for role, path in recipe.raw.items()})]
        return words + [f"{role}={needed.path}" for role, needed in recipe.upstream.items()]

    def command(self, step: str) -> Callable[[Any], str]:
        python = (
            ["env", f"PYTHONPATH={layout.IMPORT_ROOT}", "python"] if self._uses_conda else [sys.executable]
        )

        def line(wildcards: Any) -> str:
            wanted = job(step, **dict(wildcards.items()))
            return shlex.join(python + self._words(wanted, self._plan.recipe(wanted)))

        return line

    def _placement(self, step: str, wildcards: Any) -> dict[str, bool]:
        if step not in GPU_STEPS or not (self._on_cluster and self.study.slurm.use_gpus):
            return {}
        return {"given_gpu": True, "slow_on_cpu": self.needs.is_large(wildcards)}

    def tidy(self) -> None:
        """Run when a launch starts and when it ends, however it ends."""
        set_aside_outdated(Plan(self.study))

    def report_failure(self) -> None:
        """Snakemake builds no report after a failure, but the other models' results are worth one."""
        if self._wants_report and (recipe := partial_report(Plan(self.study))):
            subprocess.run([sys.executable, *self._words(job("report"), recipe)], check=False)


def _predate_launch(paths: list[Path]) -> None:
    """A result dated in the future, by a copy or a node's clock, would seem newer than the launch."""
    launched = layout.LAUNCH.stat().st_mtime
    for path in paths:
        if path.exists() and path.stat().st_mtime > launched - 2:
            os.utime(path, (launched - 2, launched - 2))
