"""Lists a local launch's heavy jobs, so that a worker knows when its models are no longer needed.

The list does not affect scheduling. A job counts as started once its log is not empty.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from isogloss.storage.drafts import drafting
from isogloss.store.job import Job


def write_agenda(path: Path, jobs: Iterable[Job]) -> None:
    """Write a JSON map from each job's log to the model whose weights the job loads, if any."""
    with drafting(path) as draft:
        draft.write_text(
            json.dumps({job.log: job.loads_weights and job.options.get("model") for job in jobs})
        )


class Agenda:
    def __init__(self, path: Path) -> None:
        self._written = path.stat().st_mtime_ns
        self._waiting: dict[str, str] = json.loads(path.read_bytes())

    def _has_begun(self, log: str) -> bool:
        try:
            status = os.stat(log)
        except FileNotFoundError:
            return False
        return status.st_size > 0 and status.st_mtime_ns >= self._written

    def models_to_come(self) -> set[str] | None:
        """Return the models that waiting jobs will load, or None if every heavy job has started."""
        self._waiting = {log: model for log, model in self._waiting.items() if not self._has_begun(log)}
        return set(filter(None, self._waiting.values())) if self._waiting else None
