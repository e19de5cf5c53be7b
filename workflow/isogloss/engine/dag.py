"""Lists every job that a study's rules can make, for code outside Snakemake: commands and the audit."""

import json
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property

from isogloss import bundle
from isogloss.engine.late_imports import import_snakemake
from isogloss.engine.snakefile import Opened
from isogloss.errors import UserError
from isogloss.store.job import Job
from isogloss.study.config import Study
from isogloss.study.loading import load_settings


@dataclass(frozen=True)
class Jobs:
    study: Study
    every: list[Job]  # in the order of their rules
    targets: dict[str, list[str]]
    variant: str | None = None  # the variant that `of` and `one` search

    @classmethod
    def read(cls, study: Study) -> "Jobs":
        import_snakemake()
        from isogloss.engine.internals.rules import Rules, load_workflow

        rules = Rules(load_workflow(bundle.SNAKEFILE, {"opened": Opened(study)}))
        return cls(study, list(rules.every_job()), rules.targets())

    @classmethod
    def read_apart(cls) -> "Jobs":
        """Read the working study's jobs in another process.

        A process can hold only one Snakemake workflow, and the caller may be running inside a user's own.
        """
        study = load_settings()
        every, targets = json.loads(subprocess.check_output([sys.executable, "-P", "-m", __name__]))
        _ = study.steps  # cache them now, while the working folder is the study
        return cls(study, [Job(**each) for each in every], targets)

    @cached_property
    def _makers(self) -> dict[str, Job]:
        return {path: job for job in self.every for path in job.outputs.values()}

    def maker(self, path: str) -> Job | None:
        return self._makers.get(path)

    def within(self, variant: str) -> "Jobs":
        """Return the same jobs, with `of` and `one` looking among this variant's."""
        return Jobs(self.study.varied[variant], self.every, {}, variant)

    def of(self, step: str, **wildcards: str) -> list[Job]:
        """Return the jobs of a step that have these wildcards."""
        own = (job for job in self.every if job.step == step and job.variant == self.variant)
        return [job for job in own if wildcards.items() <= job.wildcards.items()]

    def one(self, step: str, **wildcards: str) -> Job:
        found = self.of(step, **wildcards)
        if not found and (model := wildcards.get("model")) in self.study.step_models:
            raise UserError(
                f"{model} is a step of a series, and has only the tables of that series' `analyses`. "
                "For anything else, list its checkpoint under `models` too, by another name."
            )
        (job,) = found
        return job


if __name__ == "__main__":
    jobs = Jobs.read(load_settings())
    json.dump([[vars(job) for job in jobs.every], jobs.targets], sys.stdout)
