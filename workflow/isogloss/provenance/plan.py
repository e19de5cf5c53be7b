"""Decides by content, never by time, whether a job is current, can come from the store, or must compute."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from isogloss import layout
from isogloss.model.checkpoint import Checkpoint
from isogloss.provenance import snapshots, store
from isogloss.provenance.code import code_digest, is_checked_today
from isogloss.provenance.hashes import content_hash
from isogloss.provenance.job import Job, Maker, canonical, closure
from isogloss.provenance.lineage import fetched_models
from isogloss.provenance.records import Record, model_contents, read_record, recorded_hash
from isogloss.provenance.upgrade import in_todays_terms, is_checked


class Status(NamedTuple):
    key: str | None  # None until every input is known
    record: Record | None  # of the result that the job will have; None if it must compute
    current: bool  # that result is in place


class Reason(NamedTuple):
    """Why a job must compute."""

    kind: str  # new, setting, input, version, altered or upstream
    detail: str = ""


def changed_setting(job: Job, record: Record) -> str | None:
    """`record` is in today's terms. Another version of a step may have had other settings."""
    ours, theirs = job.settings, record["settings"]
    names = {*ours, *theirs} if record["version"] == job.version else {*ours} & {*theirs}
    return next((n for n in sorted(names) if canonical(ours.get(n)) != canonical(theirs.get(n))), None)


def was_edited(job: Job, record: Record) -> bool:
    """Between two checked states of a step, the golden test vouches that its results are the same."""
    same = record["code"] == code_digest(job.code)
    return not (same or (is_checked(record) and is_checked_today(job.step, job.code)))


def edit_notice(rules: Iterable[str], command: str = "isogloss run --") -> str:
    names = sorted(set(rules))
    return (
        f"The code of {', '.join(names)} is not the code that made the results, but its version is the same, "
        f"so they were kept. To recompute them: {command} --forcerun {' '.join(names)}"
    )


class Plan:
    """One look at a study's files. Make another after jobs have run."""

    def __init__(self, maker: Maker, is_forced: Callable[[Job], bool] = lambda _: False) -> None:
        self.maker, self._is_forced = maker, is_forced
        self.hash = cache(content_hash)
        self.placed = cache(self._placed)
        self.status = cache(self._status)
        self.recipe = cache(self._recipe)
        self.follows = cache(self._follows)
        self._models = cache(self._models_behind)
        self._leaders: dict[tuple[str, ...], list[Job]] = {}

    def _placed(self, job: Job) -> Record | None:
        """The record of what stands in the job's places, if all of it is intact."""
        paths = list(job.outputs.values())
        record = read_record(paths[0]) if self.hash(paths[0]) else None
        if record is None or any(self.hash(path) != recorded_hash(record, path) for path in paths):
            return None
        return record if all(self.hash(path) and read_record(path) == record for path in paths[1:]) else None

    def _expected(self, path: str) -> tuple[str, str] | None:
        """The hash that the file will have, and what a key sees of it."""
        maker = self.maker(path)
        if not (maker and (record := self.status(maker).record)):
            return None
        name = next(name for name, own in maker.outputs.items() if own == path)
        checksum = record["outputs"][name]["sha256"]
        return checksum, model_contents(record) if name == "checkpoint" else checksum

    def _status(self, job: Job) -> Status:
        hashes = {role: self.hash(path) for role, path in job.files.items()}
        expected: dict[str, str | None] = {}
        for role, path in job.inputs.items():
            expected[role], hashes[role] = self._expected(path) or (None, None)
            if hashes[role] is None:
                break
        has_key = job.kept and all(hashes.values()) and all(map(self._expected, job.after))
        if not has_key or self._is_forced(job):
            return Status(None, None, False)
        key, placed = job.key(hashes), self.placed(job)
        if placed and (today := in_todays_terms(placed, job))["key"] == key:
            # Where a model has moved, the result stands but its record must lead to the new place.
            same_inputs = all(today["inputs"][role]["sha256"] == expected[role] for role in expected)
            same_models = self._models(job).items() <= placed["models"].items()
            return Status(key, placed, same_inputs and same_models)
        return Status(key, store.find(key) or self._unstored(job, key), False)

    def _models_behind(self, job: Job) -> Record:
        """The `models` of the job's record, as the jobs that fetch them have them today."""
        models: Record = {}
        for maker in filter(None, map(self.maker, job.inputs.values())):
            record = self.status(maker).record
            models |= record["models"] if record and fetched_models(record) else {}
            models |= self._models(maker)
        return models

    def _namesake(self, job: Job) -> Job | None:
        """The study's own job, for a variant's."""
        path = next(iter(job.outputs.values()))
        return self.maker(layout.out_of_variant(job.variant, path)) if job.variant else None

    def _unstored(self, job: Job, key: str) -> Record | None:
        """A study of format 1 has its results in their places, and none in the store yet."""
        placed = self.placed(namesake) if (namesake := self._namesake(job)) else None
        return placed if placed and namesake and in_todays_terms(placed, namesake)["key"] == key else None

    def _recipe(self, job: Job) -> str:
        """Jobs of one recipe are sure to get one key, even where that is not known yet."""
        hashes = {role: self.hash(path) for role, path in job.files.items()}
        makers = {role: self.maker(path) for role, path in job.inputs.items()}
        return job.key(hashes | {role: self.recipe(maker) for role, maker in makers.items() if maker})

    def leader(self, job: Job) -> Job:
        """Of the jobs that the study and its variants share, the first that was asked about."""
        namesakes = self._leaders.setdefault((job.step, *job.wildcards.values()), [job])
        same = (other for other in namesakes if other is job or self.recipe(other) == self.recipe(job))
        if (found := next(same, None)) is None:
            namesakes.append(found := job)
        return found

    def computes(self, job: Job) -> bool:
        """It may yet be spared, if the jobs before it give the bytes that they gave before."""
        return self.status(job).record is None

    def awaits_upgrade(self, job: Job) -> bool:
        """Its result stands, unless a new version of an earlier step gives other bytes than the old one."""
        if (namesake := self._namesake(job)) and self.recipe(namesake) == self.recipe(job):
            job = namesake
        return self.status(job).key is None and self.reason(job).kind == "upstream" and self.follows(job)

    def upgrades(self, jobs: Iterable[Job]) -> list[str]:
        """Files to make first: they need no GPU, and decide whether GPU results can stay as they are."""
        waiting = (job for job in jobs if job.gpu and self.awaits_upgrade(job))
        early: dict[Job | None, None] = {}
        for job in closure(self.maker, (path for each in waiting for path in each.needed)):
            if not job.gpu and all(self.maker(path) in early for path in job.needed):
                early[job] = None
        return [next(iter(job.outputs.values())) for job in early if job and self.computes(job)]

    def refetch(self, job: Job) -> str | None:
        """The download that a job must wait for, where a study was moved away from its Hub cache."""
        maker = self.maker(job.inputs["checkpoint"]) if job.refetch and self.computes(job) else None
        record = maker and self.status(maker).record
        models = record["models"].values() if record else ()
        parts = (part for each in models for part in Checkpoint.of(each).parts())
        return None if all(part.commit is None or part.is_present() for part in parts) else job.refetch

    def refetches(self, paths: Iterable[str]) -> list[str]:
        return sorted(set(filter(None, map(self.refetch, closure(self.maker, paths)))))

    def edited(self, jobs: Iterable[Job]) -> list[Job]:
        return [job for job in jobs if (record := self.status(job).record) and was_edited(job, record)]

    def keep(self, job: Job, at_risk: bool = False) -> None:
        """Stores what stands in the job's places, where an older isogloss made it or the store lost it."""
        if namesake := self._namesake(job):
            self.keep(namesake, at_risk)
        if job.kept and (record := self.placed(job)):
            key = in_todays_terms(record, job)["key"]
            if not (store.has(key, record) and (not at_risk or store.find(key))):
                store.keep(key, record)

    def _follows(self, job: Job) -> bool:
        """Whether what stands in its places follows from today's study, if perhaps by an older version."""
        placed = self.placed(job)
        if placed is None or self.status(job).current:
            return placed is not None
        record = in_todays_terms(placed, job)
        paths = job.files | job.inputs
        # A new version may read more tables, but a longer list means a larger study.
        if changed_setting(job, record) or any(
            "/" in role for role in paths.keys() - record["inputs"].keys()
        ):
            return False
        return all(
            role in paths
            and self.hash(paths[role]) == entry["sha256"]
            and ((maker := self.maker(paths[role])) is None or self.follows(maker))
            for role, entry in record["inputs"].items()
        )

    def note(self, job: Job, snapshot: str) -> None:
        """Results of format 1 were made without a snapshot."""
        if (record := self.placed(job)) and record["format_version"] == 1 and self.follows(job):
            snapshots.note(record, snapshot)

    def bring_back(self, jobs: Iterable[Job], snapshot: str) -> list[Job]:
        """Restores those that the store holds, which must come each after its inputs' jobs. Returns them."""
        restored = []
        for job in jobs:
            key, record, current = self.status(job)
            self.keep(job, at_risk=not current)
            if key and record and not current:
                snapshots.note(store.restore(job, key, record), snapshot)
                restored.append(job)
        return restored

    def reason(self, job: Job) -> Reason:
        records = (read_record(path) for path in job.outputs.values() if Path(path).is_file())
        found = next(records, None)
        if found is None or not job.kept:
            return Reason("new")
        record = in_todays_terms(found, job)
        if name := changed_setting(job, record):
            return Reason("setting", name)
        if record["version"] != job.version:
            return Reason("version", job.step)
        for role, path in job.files.items():
            if self.hash(path) != record["inputs"].get(role, {}).get("sha256"):
                return Reason("input", path)
        if record["key"] != self.status(job).key:
            return Reason("upstream")
        altered = (path for path in job.outputs.values() if self.hash(path) != recorded_hash(record, path))
        return Reason("altered", next(altered, "a record"))
