"""Decides by content, never by time, whether a job's outputs are current."""

from collections.abc import Iterable
from typing import NamedTuple

from isogloss import layout
from isogloss.model.checkpoint import Checkpoint
from isogloss.plan import drawing, fetching, measuring, reporting, tabulating
from isogloss.plan.jobs import Job, Recipe, job
from isogloss.plan.targets import target_jobs
from isogloss.provenance.code import code_digest
from isogloss.provenance.hashes import Hashes
from isogloss.provenance.records import Record, canonical, job_key, read_record, recorded_hash
from isogloss.study import Study

_RECIPES = {
    step: getattr(module, step)
    for step in layout.OUTPUTS
    for module in (fetching, measuring, tabulating, drawing, reporting)
    if hasattr(module, step)
}


class Reason(NamedTuple):
    """Why a job must run."""

    kind: str  # new, setting, input, code, altered or upstream
    detail: str = ""


def changed_setting(recipe: Recipe, record: Record) -> str | None:
    names = sorted({*recipe.settings, *record["settings"]})
    return next(
        (n for n in names if canonical(recipe.settings.get(n)) != canonical(record["settings"].get(n))), None
    )


class Plan:
    """One look at a study's files. Make another after jobs have run."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.hashes = Hashes(layout.REMEMBERED_HASHES)
        self._recipes: dict[Job, Recipe] = {}
        self._reasons: dict[Job, Reason | None] = {}

    def recipe(self, wanted: Job) -> Recipe:
        if wanted not in self._recipes:
            self._recipes[wanted] = _RECIPES[wanted.step](self.study, **wanted.wildcards)
        return self._recipes[wanted]

    def reason(self, wanted: Job) -> Reason | None:
        """Why the job must run, or None where its outputs are current."""
        if wanted not in self._reasons:
            self._reasons[wanted] = self._find_reason(wanted)
        return self._reasons[wanted]

    def refetch(self, wanted: Job) -> Job | None:
        """The download that a job must wait for, where a study was moved away from its Hub cache."""
        needed = self.recipe(wanted).upstream.get("checkpoint")
        if (
            needed is None
            or wanted.step == "refetch_model"
            or self.reason(needed.job)
            or not self.reason(wanted)
        ):
            return None
        return (
            None
            if Checkpoint.read(needed.path).is_present()
            else job("refetch_model", **needed.job.wildcards)
        )

    def _refetches(self, jobs: Iterable[Job]) -> set[Job]:
        return set(filter(None, map(self.refetch, jobs)))

    def target(self, name: str) -> list[Job]:
        """A named target's jobs. `fetch` also brings back the weights that later jobs will need."""
        later = self.closure(target_jobs(self.study, "all")) if name == "fetch" else []
        return [*target_jobs(self.study, name), *self._refetches(later)]

    def due(self, targets: Iterable[Job]) -> set[Job]:
        """The jobs that the rules will have Snakemake run for these targets."""
        stale = set(filter(self.reason, self.closure(targets)))
        return stale | self._refetches(stale)

    def closure(self, targets: Iterable[Job]) -> list[Job]:
        """The targets and every job that they rest on."""
        found = dict.fromkeys(targets)
        waiting = list(found)
        while waiting:
            for needed in self.recipe(waiting.pop()).upstream.values():
                if needed.job not in found:
                    found[needed.job] = None
                    waiting.append(needed.job)
        return list(found)

    def _find_reason(self, wanted: Job) -> Reason | None:
        records = [read_record(path) for path in wanted.outputs.values() if path.is_file()]
        record = records[0] if records else None
        if record is None or wanted.step == "refetch_model":
            return Reason("new")
        reason = self._compare(wanted, record)
        for path in wanted.outputs.values():
            if not reason and not (
                path.is_file() and self.hashes.of(path) == recorded_hash(record, str(path))
            ):
                reason = Reason("altered", str(path))
        return reason or (Reason("new") if any(other != record for other in records) else None)

    def _compare(self, wanted: Job, record: Record) -> Reason | None:
        recipe, code = self.recipe(wanted), code_digest(wanted.step)
        follows = any(self.reason(needed.job) for needed in recipe.upstream.values())
        hashes = {role: self.hashes.of(path) for role, path in recipe.raw.items()}
        if not follows:
            hashes |= {role: self.hashes.of(needed.path) for role, needed in recipe.upstream.items()}
            if record["key"] == job_key(wanted.step, wanted.wildcards, recipe.settings, code, hashes):
                return None
        # The rest only puts the difference into words.
        if name := changed_setting(recipe, record):
            return Reason("setting", name)
        for role, path in recipe.raw.items():
            if hashes[role] != record["inputs"].get(role, {}).get("sha256"):
                return Reason("input", str(path))
        return Reason("code", wanted.step) if code != record["code"] else Reason("upstream")
