"""A job is a rule with its wildcards filled in. An input's role is the name that its step knows it by."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from isogloss.store.keys import job_key


@dataclass(frozen=True, eq=False)
class Job:
    rule: str
    step: str
    version: int
    code: str  # the step's module
    wildcards: dict[str, str]
    outputs: dict[str, str]
    log: str
    benchmark: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)  # files that other jobs make, by role
    files: dict[str, str] = field(default_factory=dict)  # files that no job makes, by role
    options: dict[str, Any] = field(default_factory=dict)  # given to the step, but no part of the key
    kept: bool = True  # false for a job whose effect lies outside the study, which is never current
    refetch: str | None = None  # the download to wait for if the model's files have left the cache
    after: list[str] = field(default_factory=list)  # model checks that must pass first; no part of the key
    spared_by: str | None = None  # a model check that it waits for only if the run makes it anyway
    gpu: bool = False
    group: str | None = None
    estimate: str | None = None  # the function that says what memory and time it needs, as `module:name`
    variant: str | None = None
    seed: int = 0  # the study's, for the record
    reuse: list[str] = field(default_factory=list)  # other studies whose stores may have its result
    readable: bool = True  # false where a file that the config names is absent, as in an export

    @property
    def file_paths(self) -> dict[str, Path]:
        return {role: Path(path) for role, path in self.files.items()}

    @property
    def first_output(self) -> str:
        return next(iter(self.outputs.values()))

    @property
    def loads_weights(self) -> bool:
        return "precision" in self.settings  # which every rule from `forward_template` has

    @property
    def reads_model(self) -> bool:
        """True if computing it needs a model's own files, even if only for the unembedding."""
        return not {"checkpoint", "unembedding"}.isdisjoint([*self.inputs, *self.outputs])

    @property
    def needed(self) -> list[str]:
        """The files that other jobs must have made before this one can run."""
        return [*self.inputs.values(), *self.after]

    def key(self, hashes: Mapping[str, str | None]) -> str:
        """Return the job's key, given the hash of each of its inputs and files, by role."""
        return job_key(self.step, self.version, self.settings, hashes, self.outputs)


Maker = Callable[[str], Job | None]  # the job that writes a path


def closure(maker: Maker, paths: Iterable[str]) -> list[Job]:
    """Return the jobs that make these files and all their inputs, each after the jobs that it needs."""
    found: dict[Job, None] = {}

    def visit(path: str) -> None:
        if (job := maker(path)) and job not in found:
            for needed in job.needed:
                visit(needed)
            found[job] = None

    for path in paths:
        visit(str(path))
    return list(found)


def avoiding(maker: Maker, paths: list[str], is_avoided: Callable[[Job], bool]) -> list[str]:
    """Return the files that do not depend on any job for which `is_avoided` is true."""
    reached: set[Job | None] = set()
    for job in closure(maker, paths):
        if is_avoided(job) or not reached.isdisjoint(map(maker, job.inputs.values())):
            reached.add(job)
    return [path for path in paths if maker(path) not in reached]
