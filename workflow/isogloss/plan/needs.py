"""The threads, memory and time that a job asks for, from the size of its model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from isogloss.plan.jobs import job
from isogloss.provenance.records import read_record
from isogloss.study import Study

_MB = 1 << 20
_LARGE_MODEL = 10**9  # parameters
_MANY_THREADS = 8


@dataclass(frozen=True)
class Size:
    parameters: int = 0
    stored_bytes: int = 0
    rows: int = 0
    width: int = 0


class Needs:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._sizes: dict[str, Size] = {}

    def _size(self, wildcards: Any) -> Size:
        """Zero until the model is fetched. Snakemake asks again when a job is ready to start."""
        model = wildcards.get("model")
        if model and model not in self._sizes:
            record = read_record(job("fetch_model", model=model).outputs["checkpoint"])
            if record and "size" in record:
                self._sizes[model] = Size(**record["size"])
        return self._sizes.get(model, Size())

    def threads(self, step: str) -> Callable[[Any], int]:
        # A small model's jobs are mostly imports, which run best side by side.
        return lambda wildcards: _MANY_THREADS if self._size(wildcards).parameters > _LARGE_MODEL else 1

    def memory(self, step: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: (
            attempt * (3000 + 2 * self._size(wildcards).stored_bytes // _MB * (step == "states"))
        )

    def runtime(self, step: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: 10 * attempt
