"""A rule with its wildcards filled in, and the key of its result."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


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
    inputs: dict[str, str] = field(default_factory=dict)  # by role: what other jobs make
    files: dict[str, str] = field(default_factory=dict)  # by role: what no job makes
    options: dict[str, Any] = field(default_factory=dict)  # outside the key
    kept: bool = True  # false for a job whose effect lies outside the study, which is never current
    refetch: str | None = None  # to be made first, if the job computes and its model's files are gone
    after: list[str] = field(default_factory=list)  # made by jobs that may refuse this one; outside the key
    spared_by: str | None = None  # such a file that it does without, but waits for if the launch makes it
    gpu: bool = False
    group: str | None = None
    variant: str | None = None
    seed: int = 0  # the study's, for the record
    readable: bool = True  # false where a file that the config names is absent, as in an export

    @property
    def file_paths(self) -> dict[str, Path]:
        return {role: Path(path) for role, path in self.files.items()}

    @property
    def needed(self) -> list[str]:
        """What other jobs must have made before it."""
        return [*self.inputs.values(), *self.after]

    def key(self, hashes: Mapping[str, str | None]) -> str:
        """Given the hash of each input and file, by role."""
        return job_key(self.step, self.version, self.settings, hashes, self.outputs)


Maker = Callable[[str], Job | None]  # the job that writes a path


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def job_key(
    step: str,
    version: int,
    settings: Mapping[str, Any],
    hashes: Mapping[str, str | None],
    outputs: Iterable[str],
) -> str:
    """A hash of all that decides a result. A setting of None is none, so a rule can gain an optional one."""
    given = {name: value for name, value in settings.items() if value is not None}
    return hashlib.sha256(canonical([step, version, given, hashes, sorted(outputs)]).encode()).hexdigest()


def closure(maker: Maker, paths: Iterable[str]) -> list[Job]:
    """The jobs that write these files and all that they rest on, each after its inputs' jobs."""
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
    """Those of the files that no avoided job lies behind. One that is only waited for does not count."""
    reached: set[Job | None] = set()
    for job in closure(maker, paths):
        if is_avoided(job) or not reached.isdisjoint(map(maker, job.inputs.values())):
            reached.add(job)
    return [path for path in paths if maker(path) not in reached]
