"""A job, and the recipe that says what decides its result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from isogloss import layout

GPU_STEPS = ("unembedding", "covariance", "states", "sweep", "generation")


class Job(NamedTuple):
    step: str
    bound: tuple[tuple[str, str], ...]

    @property
    def wildcards(self) -> dict[str, str]:
        return dict(self.bound)

    @property
    def outputs(self) -> dict[str, Path]:
        return {name: self.output(name).path for name in layout.OUTPUTS[self.step]}

    def output(self, name: str) -> "Output":
        return _output(self, name)

    def pick(self, *names: str) -> dict[str, "Output"]:
        """These outputs, as inputs under the same names."""
        return {name: self.output(name) for name in names}


class Output(NamedTuple):
    job: Job
    path: Path


@cache  # thousands of jobs name the same few files
def _output(maker: Job, name: str) -> Output:
    return Output(maker, Path(layout.OUTPUTS[maker.step][name].format(**maker.wildcards)))


def job(step: str, **wildcards: str) -> Job:
    return Job(step, tuple(sorted(wildcards.items())))


@dataclass(frozen=True)
class Recipe:
    upstream: Mapping[str, Output] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    raw: Mapping[str, Path] = field(default_factory=dict)  # files that no job makes
    options: Mapping[str, Any] = field(default_factory=dict)  # outside the key
