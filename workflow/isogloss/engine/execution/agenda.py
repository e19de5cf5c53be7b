"""Lists a local launch's heavy jobs, so that a worker can tell when its models are no longer needed.

It decides nothing about when or where a job runs. A job counts as begun once its log has a line.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from isogloss.storage.drafts import drafting
from isogloss.store.job import Job


def write_agenda(path: Path, jobs: Iterable[Job]) -> None:
    """Write each job's log, with the model whose weights it loads, if it loads any."""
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
        """Return the models that jobs are still to load, or None if no heavy job at all is left to begin."""
        self._waiting = {log: model for log, model in self._waiting.items() if not self._has_begun(log)}
        return set(filter(None, self._waiting.values())) if self._waiting else None
