"""Finds the files that a study's config no longer needs, and frees them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from isogloss import layout
from isogloss.engine.dag import Jobs
from isogloss.engine.outdated import recorded_under, remove_empty_folders
from isogloss.engine.staleness import Plan
from isogloss.storage.stand_ins import StandIn, own_place, weights_beside
from isogloss.store import results
from isogloss.store.job import closure
from isogloss.store.lineage import MODEL_STEPS, WIKIPEDIA_STEPS
from isogloss.store.records import Record, kept_outputs, read_record

IRREPLACEABLE = (*MODEL_STEPS, *WIKIPEDIA_STEPS)  # small, and cannot be made again offline


def bytes_in(paths: Iterable[Path]) -> int:
    """Return the size of these files, counting hard links to one file once."""
    return sum({(each.st_dev, each.st_ino): each.st_size for each in map(os.lstat, paths)}.values())


def all_files(*folders: Path) -> list[Path]:
    """Return every file in these folders and below. Hidden ones are included, since they take space too."""
    return [path for folder in folders for path in folder.rglob("*") if not path.is_dir()]


def _is_always_kept(record: Record, path: str) -> bool:
    is_table = path.endswith(".tsv") and not Path(path).is_relative_to(layout.CACHE)
    return is_table or record["step"] in IRREPLACEABLE


def _is_undecided(jobs: Jobs, plan: Plan) -> bool:
    """Return whether it is still unknown which stored GPU results the config needs.

    That is so while a changed file has not been read, since the keys of later jobs depend on its contents.
    """
    stored = {record["step"] for record in results.every_record()}
    asked = closure(jobs.maker, (path for paths in jobs.targets.values() for path in paths))
    heavy = (job for job in asked if job.gpu and job.step in stored)
    unknown = (job for job in heavy if not (plan.status(job).key or plan.placed(job)))
    before = closure(jobs.maker, (path for job in unknown for path in job.inputs.values()))
    return any(job.files and plan.computes(job) for job in before)


def _stand_in_for(output: Path, checksum: str) -> StandIn | None:
    """Return a pointer file for this unembedding, if the model's files are present and contain it."""
    with suppress(OSError):
        stand_in = StandIn.read(output) or StandIn(checksum, *own_place(output)[2:])
        return stand_in if stand_in.find(weights_beside(output)[0]) else None
    return None


def _copied_matrices(placed: Iterable[Record]) -> dict[Path, StandIn]:
    """Return the copies of unembeddings that pointer files can replace, each with its pointer file."""
    outputs: dict[str, list[Path]] = {}
    for output in (record["outputs"]["unembedding"] for record in placed if record["step"] == "unembedding"):
        outputs.setdefault(output["sha256"], []).append(Path(output["path"]))
    found: dict[Path, StandIn] = {}
    for checksum, paths in outputs.items():
        # The store's copy comes last, since the others may be symbolic links to it.
        copies = [
            path for path in (*paths, results.FILES / checksum) if path.exists() and not StandIn.read(path)
        ]
        stand_ins = [_stand_in_for(path, checksum) for path in paths] if copies else [None]
        if all(stand_ins) and (stand_in := stand_ins[0]):
            found |= dict.fromkeys(copies, stand_in)
    return found


@dataclass(frozen=True)
class Cleaning:
    orphans: list[Path]  # intermediates of languages, models or variants that the study no longer has
    unneeded: list[Path]  # in the store, or left by a killed job
    copies: dict[str, str]  # the hash of each intermediate that could be a link to the store
    matrices: dict[Path, StandIn]  # copies of unembeddings that are also in the models' files
    undecided: bool  # if so, all intermediates are kept

    @classmethod
    def of(cls, jobs: Jobs) -> "Cleaning":
        """Plan the cleaning. A stale job's outputs are kept, since its key may turn out to be unchanged."""
        plan = Plan(jobs.maker)
        placed = list(filter(None, map(plan.placed, jobs.every)))
        wanted = filter(None, (plan.status(job).record for job in jobs.every))
        needed = {each["sha256"] for record in (*placed, *wanted) for each in kept_outputs(record)}
        made: set[str] = set()
        undecided = _is_undecided(jobs, plan)
        for record in results.every_record():
            for each in record["outputs"].values():
                spared = undecided and Path(each["path"]).is_relative_to(layout.CACHE)
                (needed if spared or _is_always_kept(record, each["path"]) else made).add(each["sha256"])
        stored = (results.FILES / checksum for checksum in sorted(made - needed))
        outputs = {each["path"]: each["sha256"] for record in placed for each in kept_outputs(record)}
        matrices = _copied_matrices(placed)
        return cls(
            [path for path in recorded_under(layout.CACHE) if not (undecided or jobs.maker(str(path)))],
            [*filter(Path.exists, stored), *layout.RESULTS.rglob(".partial.*")],
            {
                path: checksum
                for path, checksum in outputs.items()
                if results.is_linked(path, os.path.getsize(path))
                and Path(path) not in matrices
                and results.holds(checksum)
                and not (results.FILES / checksum).samefile(path)
            },
            matrices,
            undecided,
        )

    def freed_bytes(self) -> int:
        everything = all_files(layout.RESULTS)
        gone = {*self.orphans, *self.unneeded, *map(Path, self.copies), *self.matrices}
        return bytes_in(everything) - bytes_in(path for path in everything if path not in gone)

    def carry_out(self) -> None:
        for path in self.orphans:
            if record := read_record(path):
                results.remember(record)
                if record["step"] in IRREPLACEABLE and path.exists():
                    results.add(path.read_bytes())
        for path in (*self.orphans, *map(layout.record, self.orphans), *self.unneeded):
            path.unlink(missing_ok=True)
        for output, checksum in self.copies.items():
            results.hand_out(checksum, output)
        for path, stand_in in self.matrices.items():
            stand_in.write(path)
        remove_empty_folders(layout.CACHE)
