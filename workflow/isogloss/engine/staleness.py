"""Decides whether a job is current, can come from the store, or must compute, and says why.

`Plan.status` works out the key that a job would have today, from its settings and the hashes that its inputs
will have. The job is current if the record beside its outputs has that key and the outputs are intact.
Otherwise it is stale, and `Plan.reason` names what differs. Times play no part.
"""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from isogloss import layout
from isogloss.engine import downloads
from isogloss.engine.code_digest import code_digest, is_checked_today
from isogloss.store import reuse
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.deleted import last_hash
from isogloss.store.hashes import content_hash
from isogloss.store.job import Job, Maker, closure
from isogloss.store.keys import canonical, model_contents
from isogloss.store.lineage import fetched_models
from isogloss.store.matrices import is_refuted, is_void
from isogloss.store.migrate import in_todays_terms, is_checked, was_misread
from isogloss.store.records import Record, has_record, read_record, recorded_hash


class Status(NamedTuple):
    key: str | None  # None until every input is known
    record: Record | None  # the record of the job's result; None if it must compute
    current: bool  # whether that result is already in place


class Reason(NamedTuple):
    """Why a job must compute."""

    kind: str  # new, setting, input, version, altered or upstream
    detail: str = ""


def changed_setting(job: Job, record: Record) -> str | None:
    """Return the name of a setting that differs between the job and a migrated record, if there is one.

    Another version of the step may have had other settings, so then only the shared ones are compared.
    """
    ours, theirs = job.settings, record["settings"]
    names = {*ours, *theirs} if record["version"] == job.version else {*ours} & {*theirs}
    return next((n for n in sorted(names) if canonical(ours.get(n)) != canonical(theirs.get(n))), None)


def was_edited(job: Job, record: Record) -> bool:
    """Return whether the step's code has changed since this result, without passing the golden test."""
    same = record["code"] == code_digest(job.code)
    return not (same or (is_checked(record) and is_checked_today(job.step, job.code)))


def edit_notice(rules: Iterable[str], command: str = "isogloss run --") -> str:
    names = sorted(set(rules))
    return (
        f"The code of {', '.join(names)} is not the code that made the results, but its version is the same, "
        f"so they were kept. To recompute them: {command} --forcerun {' '.join(names)}"
    )


class Plan:
    """The state of a study's jobs at one moment. It caches what it reads, so make another after a launch."""

    def __init__(self, maker: Maker, is_forced: Callable[[Job], bool] = lambda _: False) -> None:
        self.maker, self._is_forced = maker, is_forced
        self.hash = cache(content_hash)
        self.placed = cache(self._placed)
        self.status = cache(self._status)
        self.recipe = cache(self._recipe)
        self.matches_config = cache(self._matches_config)
        self._models = cache(self._models_behind)
        self._lacks, self._lacks_matrix = cache(self._find_lack), cache(self._find_lost_matrix)
        self._leaders: dict[tuple[str, ...], list[Job]] = {}

    def _placed(self, job: Job) -> Record | None:
        """Return the record of the job's existing outputs, if they are all there and intact."""
        paths = list(job.outputs.values())
        record = read_record(paths[0]) if self.hash(paths[0]) else None
        if record is None or any(self.hash(path) != recorded_hash(record, path) for path in paths):
            return None
        return record if all(self.hash(path) and has_record(path, record) for path in paths[1:]) else None

    def _expected(self, path: str) -> tuple[str, str] | None:
        """Return the hash that this input will have once it is current, and the hash that keys use for it."""
        maker = self.maker(path)
        if not (maker and (record := self.status(maker).record)):
            return None
        name = next(name for name, own in maker.outputs.items() if own == path)
        checksum = record["outputs"][name]["sha256"]
        return checksum, model_contents(record) if name == "checkpoint" else checksum

    def _status(self, job: Job) -> Status:
        hashes = {role: self.hash(path) or last_hash(path) for role, path in job.files.items()}
        expected: dict[str, str | None] = {}
        for role, path in job.inputs.items():
            expected[role], hashes[role] = self._expected(path) or (None, None)
            if hashes[role] is None:
                break
        has_key = job.kept and all(hashes.values()) and all(map(self._expected, job.after))
        if not has_key or self._is_forced(job):
            return Status(None, None, False)
        key, placed = job.key(hashes), self.placed(job)
        if placed and (today := in_todays_terms(placed, job))["key"] == key and not is_void(placed):
            # If a model has moved, the result is still valid, but its record must be given the new path.
            same_inputs = all(today["inputs"][role]["sha256"] == expected[role] for role in expected)
            same_models = self._models(job).items() <= placed["models"].items()
            return Status(key, placed, same_inputs and same_models)
        return Status(key, reuse.find(job, key) or self._unstored(job, key), False)

    def _models_behind(self, job: Job) -> Record:
        """Return the `models` that the job's record should have, from the jobs that fetch them."""
        models: Record = {}
        for maker in filter(None, map(self.maker, job.inputs.values())):
            record = self.status(maker).record
            models |= record["models"] if record and fetched_models(record) else {}
            models |= self._models(maker)
        return models

    def outside_variant(self, job: Job) -> Job | None:
        """For a variant's job, return the study's own job of the same rule and wildcards."""
        return self.maker(layout.out_of_variant(job.variant, job.first_output)) if job.variant else None

    def _unstored(self, job: Job, key: str) -> Record | None:
        """Return the study's own result for a variant's job of the same key, if it is not stored yet."""
        placed = self.placed(namesake) if (namesake := self.outside_variant(job)) else None
        is_same = placed and namesake and in_todays_terms(placed, namesake)["key"] == key
        return placed if placed and is_same and not is_void(placed) else None

    def _recipe(self, job: Job) -> str:
        """Return a hash that is equal for two jobs only if their keys will be, even before keys are known."""
        hashes = {role: self.hash(path) for role, path in job.files.items()}
        makers = {role: self.maker(path) for role, path in job.inputs.items()}
        return job.key(hashes | {role: self.recipe(maker) for role, maker in makers.items() if maker})

    def leader(self, job: Job) -> Job:
        """Return the job that computes this job's result: the first one seen among identical jobs of
        variants.
        """
        namesakes = self._leaders.setdefault((job.step, *job.wildcards.values()), [job])
        same = (other for other in namesakes if other is job or self.recipe(other) == self.recipe(job))
        if (found := next(same, None)) is None:
            namesakes.append(found := job)
        return found

    def computes(self, job: Job) -> bool:
        """Return whether the job must run its step, unless its inputs come out as they did before."""
        return self.status(job).record is None

    def awaits_upgrade(self, job: Job) -> bool:
        """Return whether the job's result is valid unless an earlier step's new version changes an input."""
        if (namesake := self.outside_variant(job)) and self.recipe(namesake) == self.recipe(job):
            job = namesake
        return (
            self.status(job).key is None and self.reason(job).kind == "upstream" and self.matches_config(job)
        )

    def upgrades(self, jobs: Iterable[Job]) -> list[str]:
        """Return files to make first. They need no GPU, and decide whether GPU results can be kept."""
        waiting = (job for job in jobs if job.gpu and self.awaits_upgrade(job))
        early: dict[Job | None, None] = {}
        for job in closure(self.maker, (path for each in waiting for path in each.needed)):
            if not job.gpu and all(self.maker(path) in early for path in job.needed):
                early[job] = None
        return [job.first_output for job in early if job and self.computes(job)]

    def _fetched(self, job: Job) -> Checkpoint | None:
        """Return the model whose files this job reads or downloads, unless it has yet to be fetched."""
        record = (fetch := self.maker(job.inputs["checkpoint"])) and self.status(fetch).record
        return Checkpoint.of(next(iter(record["models"].values()))) if record else None

    def _find_lack(self, output: str) -> bool:
        if not ((download := self.maker(output)) and (fetch := self.maker(download.inputs["checkpoint"]))):
            return False
        model = self._fetched(download)
        return downloads.lacks(download, model) if model else downloads.will_lack(download, fetch)

    def _find_lost_matrix(self, job: Job) -> bool:
        record, model = self.status(job).record, self._fetched(job)
        return bool(record and model and downloads.lacks_matrix(job, record, model))

    def downloads(self, job: Job) -> list[str]:
        """Return the downloads that the job must wait for, since the Hub cache lacks what it reads."""
        if not self.computes(job):
            return []
        # If the unembedding has yet to be made, its own job waits for the download.
        matrices = filter(self._lacks_matrix, downloads.matrices_read(self.maker, job))
        own = [job.refetch] if job.refetch and self._lacks(job.refetch) else []
        return [*own, *(str(each.refetch) for each in matrices)]

    def every_download(self, paths: Iterable[str]) -> list[str]:
        return sorted({each for job in closure(self.maker, paths) for each in self.downloads(job)})

    def refetches(self, paths: Iterable[str]) -> list[str]:
        """Return the downloads after which these files can be made without the Hub."""
        return downloads.without_lesser(self.maker, self.every_download(paths))

    def edited(self, jobs: Iterable[Job]) -> list[Job]:
        return [job for job in jobs if (record := self.status(job).record) and was_edited(job, record)]

    def _matches_config(self, job: Job) -> bool:
        """Return whether the job's outputs match the current config, even if an older version made them."""
        placed = self.placed(job)
        if placed is None or self.status(job).current:
            return placed is not None
        if is_void(placed):
            return False
        record = in_todays_terms(placed, job)
        paths = job.files | job.inputs
        # A new version of the step may have added an input. But a new member of a list means a larger study.
        if changed_setting(job, record) or any(
            "/" in role for role in paths.keys() - record["inputs"].keys()
        ):
            return False
        return all(
            role in paths
            and self.hash(paths[role]) == entry["sha256"]
            and ((maker := self.maker(paths[role])) is None or self.matches_config(maker))
            for role, entry in record["inputs"].items()
        )

    def reason(self, job: Job) -> Reason:
        """Return why a stale job must compute: the first difference between it and its outputs' record."""
        records = (read_record(path) for path in job.outputs.values() if Path(path).is_file())
        found = next(records, None)
        if found is None or not job.kept:
            return Reason("new")
        record = in_todays_terms(found, job)
        if name := changed_setting(job, record):
            return Reason("setting", name)
        if record["version"] != job.version or was_misread(found):
            return Reason("version", job.step)
        if is_refuted(found):
            return Reason("altered", job.first_output)
        for role, path in job.files.items():
            if self.hash(path) != record["inputs"].get(role, {}).get("sha256"):
                return Reason("input", path)
        if record["key"] != self.status(job).key:
            return Reason("upstream")
        altered = (path for path in job.outputs.values() if self.hash(path) != recorded_hash(record, path))
        return Reason("altered", next(altered, "a record"))
