"""Estimates how long a launch has to go, from the times that its own jobs have taken."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from isogloss.store.job import Job

Kind = tuple[str, str | None]  # a step and a model, whose jobs take about equally long
_LEAST_FINISHED = 10


def _kind(job: Job) -> Kind:
    return job.step, job.wildcards.get("model")


def _weight(job: Job) -> int:
    """Return a light job's relative duration. Figures and tables come last, and take longest."""
    return 6 if "png" in job.outputs or job.step == "report" else 3 if "_table" in job.step else 1


class TimeLeft:
    def __init__(self, jobs: Iterable[Job]) -> None:
        listed = list(jobs)
        self._examples = {_kind(job): job for job in listed}
        self._waiting = Counter(map(_kind, listed))
        self._seconds: dict[Kind, list[float]] = {}

    def finish(self, job: Job, seconds: float) -> None:
        self._examples.setdefault(_kind(job), job)
        self._waiting[_kind(job)] -= 1
        self._seconds.setdefault(_kind(job), []).append(seconds)

    def _is_light(self, kind: Kind) -> bool:
        job = self._examples[kind]
        return not (job.gpu or job.refetch or job.step.startswith(("fetch_", "refetch_")))

    def estimate(self, elapsed: float) -> float | None:
        """Return the seconds left, or None until enough jobs have finished.

        That takes one job of each heavy kind, since such a job may take a second or an hour.
        """
        waiting = +self._waiting
        light = [
            each / _weight(self._examples[kind])
            for kind, own in self._seconds.items()
            for each in own
            if self._is_light(kind)
        ]
        if len(light) < _LEAST_FINISHED or not all(
            kind in self._seconds or self._is_light(kind) for kind in waiting
        ):
            return None
        work = sum(
            count
            * (
                fmean(self._seconds[kind])
                if kind in self._seconds
                else fmean(light) * _weight(self._examples[kind])
            )
            for kind, count in waiting.items()
        )
        at_once = sum(map(sum, self._seconds.values())) / elapsed
        return work / max(1, min(at_once, waiting.total())) if work else None
