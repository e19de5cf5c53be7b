"""Computes results again and compares them. It works in a twin: a copy of the study without results."""

import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from isogloss import layout
from isogloss.audit.graph import FAULTS, OK, RESULT, USER, File, behind
from isogloss.audit.integrity import is_outside
from isogloss.audit.verdict import Audit
from isogloss.errors import UserError
from isogloss.storage.tables import read_table
from isogloss.store import results, snapshots
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.deleted import checkpoint_of
from isogloss.store.hashes import content_hash, sha256
from isogloss.store.lineage import WIKIPEDIA_STEPS, fetched_models
from isogloss.store.pins import ANY_REVISION, commit_file, named_sources
from isogloss.store.records import Record, load_record, read_record, write_record
from isogloss.store.snapshots import Snapshot
from isogloss.study.config import Study
from isogloss.study.loading import load_settings, read_document, yaml
from isogloss.study.model_sources import local_base
from isogloss.study.origins import local_folder, model_folders, own_files, user_path
from isogloss.study.renaming import renamed
from isogloss.study.series import HELD_STEPS, holding

IDENTICAL, CLOSE, REDRAWN, DIFFERENT = "identical", "within_tolerance", "redrawn", "different"
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-3, 1e-4


class Reproduction(NamedTuple):
    path: str
    outcome: str
    note: str = ""


def by_snapshot(found: Audit, roots: list[File]) -> dict[str | None, list[File]]:
    """Group results by the snapshot to recompute them with. None means the current config and data."""
    grouped: dict[str | None, list[File]] = {}
    for root in roots:
        snapshot = snapshots.snapshot_behind(root.maker.record) if root.maker and root.state != OK else None
        grouped.setdefault(snapshot, []).append(root)
    # A changed user file is no obstacle if a snapshot has its old contents.
    if any(file.kind != USER or None in grouped for file in found.having(*FAULTS)):
        raise UserError("Nothing is reproduced while a file is altered or missing.")
    return grouped


def _has_files(folder: Path, model: Record) -> bool:
    return all(content_hash(folder / name) == each for name, each in Checkpoint.of(model).files.items())


def _local_model(model: Record) -> str:
    """Return the folder that has this model's files: the recorded one, or else one that the config names."""
    if (base := model.get("base")) and not base["commit"] and _local_model(base) != base["source"]:
        raise UserError(
            f"The adapter {model['source']} needs its base at {base['source']}. Put it back there."
        )
    for source in (model["source"], *_named_paths(load_settings())):
        if source and _has_files(user_path(source), model):
            return str(source)
    name = next(
        name
        for name, each in Checkpoint.of(model).files.items()
        if content_hash(Path(model["source"], name)) != each
    )
    raise UserError(
        f"{model['source']}/{name} is no longer the file that this was made from. Put that one back."
    )


def _named_models(study: Study) -> list[str]:
    """Return the sources of the study's models and tokenizers, and of its encoder if that is a folder."""
    encoder = study.generation.encoder
    folders = [encoder.source] if encoder and local_folder(encoder) else []
    named = (each for model in study.models.values() for each in (model, model.tokenizer) if each)
    of_series = (each for series in study.series.values() for each in (series, series.base, series.tokenizer))
    return [*(each.source for each in (*named, *filter(None, of_series))), *folders]


def _named_parts(records: Iterable[Record]) -> list[Record]:
    """Return the separately named tokenizers that these jobs fetched, followed by their models."""
    models = [model for record in records for model in fetched_models(record)]
    return [*(model["tokenizer"] for model in models if "tokenizer" in model), *models]


def _model_sources(study: Study, files: list[File]) -> dict[str, str]:
    """Map each model source to the source that the twin uses. Models that are not needed get a dummy."""
    fetched = (file.maker.record for file in files if file.maker)
    used = {
        Path(model["source"]): model["source"] if model["commit"] else _local_model(model)
        for model in _named_parts(fetched)
    }
    used |= {user_path(series.source): series.source for series in study.series.values()}
    used |= {user_path(each.base.source): each.base.source for each in study.series.values() if each.base}
    named = (source for each in (study, *study.varied.values()) for source in _named_models(each))
    return {source: used.get(user_path(source), "not/needed") for source in named}


def _recorded_study(snapshot: Snapshot, twin: Path, files: list[File]) -> Study:
    """Return the snapshot's study, after copying its versions of the user's files into the twin."""
    names = {name: f"as-it-was/{checksum}/{Path(name).name}" for name, checksum in snapshot.files.items()}
    for name, checksum in snapshot.files.items():
        if not results.holds(checksum):
            raise UserError(f"The store's copy of {name} is damaged or gone, so this cannot be reproduced.")
        _copy(results.FILES / checksum, twin / names[name])
    study = load_settings((results.FILES / snapshot.config).read_bytes())
    whole = {
        name: each.model_dump(exclude={"variants", "slurm", "reuse"}) for name, each in study.varied.items()
    }
    return Study.model_validate(
        renamed(study.model_dump() | {"variants": whole}, names | _model_sources(study, files))
    )


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _named_paths(study: Study) -> Iterator[str | None]:
    yield from own_files(study)
    for each in (study, *study.varied.values()):
        yield each.mirror
        yield from _named_models(each)
        yield from map(str, filter(None, map(local_base, each.all_models.values())))


def _pin_commits(record: Record, twin: Path) -> None:
    """Make the twin use the record's commits, wherever the Hub's branches point by now."""
    for model in fetched_models(record):
        # Format 1 has no `revision` setting if none was given.
        asked = {prefix: named.get("revision") for prefix, named in named_sources(record["settings"]).items()}
        for prefix, part in Checkpoint.of(model).by_prefix().items():
            if part.commit:
                results.write_hash(
                    twin / commit_file(part.source, asked.get(prefix, ANY_REVISION)), part.commit
                )


def lend_models(export: Path) -> None:
    """Link an unpacked export's local models to folders of the working study that have the same files."""
    own = list(model_folders(load_settings())) if layout.CONFIG.is_file() else []
    paths = (export / layout.CACHE).rglob(f"[!.]*{layout.RECORD_SUFFIX}")
    # Models go first, since one's folder may be another's tokenizer, and must then hold the weights too.
    for model in reversed(_named_parts(filter(None, map(load_record, paths)))):
        place = export / model["source"]
        if model["commit"] or place.exists() or is_outside(Path(model["source"])):
            continue
        folders = map(user_path, (model["source"], *own))
        found = next((each for each in folders if _has_files(each, model)), None)
        if found is None:
            raise UserError(
                f"The export does not hold its local model. Put that at {model['source']}, in this folder."
            )
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(found.resolve())


def make_twin(snapshot: str | None, scratch: Path, files: list[File]) -> Path:
    """Set up a twin that can make these files again, and return its folder.

    It gets the config, links to the files that the config names, and what cannot be computed: pinned commits
    and downloaded text.
    """
    # The twin is as deep as the study, so that a path such as `../data` stays inside the scratch folder.
    twin = scratch / Path.cwd().relative_to(Path.cwd().anchor)
    for path in (layout.CONFIG, *layout.DOWNLOADS.glob("*/*")):
        _copy(path, twin / path)
    for file in files:
        if file.maker:
            _pin_commits(file.maker.record, twin)
        if file.maker and file.maker.step in WIKIPEDIA_STEPS:
            _copy(file.path, twin / file.name)
            write_record(twin / file.name, file.maker.record)
    if recorded := snapshots.read(snapshot):
        study = _recorded_study(recorded, twin, files)
        settings = study.model_dump()
    else:
        study, settings = load_settings(), read_document()
    settings.pop("reuse", None)  # or the twin would copy the results that it is to compute
    yaml().dump(settings, twin / layout.CONFIG)
    targets = {path: path for path in map(user_path, filter(None, _named_paths(study)))}
    targets |= {Path(file.name): file.path for file in files if file.kind == USER and not recorded}
    for path, target in sorted(targets.items()):
        link = Path(os.path.normpath(twin / path))
        if not path.is_absolute() and target.exists() and not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target.resolve())
    return twin


def _close(one: str, other: str) -> bool:
    try:
        return one == other or math.isclose(
            float(one), float(other), rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE
        )
    except ValueError:
        return False


def table_difference(old: Path, new: Path) -> str | None:
    """Describe the first difference between two tables, if there is one. The new table may have more columns.

    Text, ids and counts must be equal, and other numbers within the tolerance.
    """
    before, after = read_table(old), read_table(new)
    if len(before) != len(after) or (before and before[0].keys() - after[0].keys()):
        return "it has other rows or columns"
    for line, (one, other) in enumerate(zip(before, after, strict=True), start=2):
        for column, cell in one.items():
            exact = column.endswith("_id") or column.startswith("n_")
            if cell != other[column] and (exact or not _close(cell, other[column])):
                return f"line {line}, {column}: {cell} became {other[column]}"
    return None


def _compare(file: File, twin: Path) -> Reproduction:
    new, record = twin / file.name, read_record(twin / file.name)
    if not (new.is_file() and record and file.maker):
        return Reproduction(file.name, DIFFERENT, "it was not made again")
    if sha256(new) == file.sha256:
        return Reproduction(file.name, IDENTICAL)
    if new.suffix == ".tsv" and file.path.is_file():
        difference = table_difference(file.path, new)
        return (
            Reproduction(file.name, DIFFERENT, difference) if difference else Reproduction(file.name, CLOSE)
        )
    old = file.maker.record
    same_start = all(record[name] == old[name] for name in ("key", "platform", "isogloss")) and all(
        # A job forked from a server also lists libraries that it did not use, so compare only shared ones.
        old["libraries"].get(name, version) == version
        for name, version in record["libraries"].items()
    )
    if same_start or new.suffix not in (".png", ".pdf", ".svg", ".html"):
        return Reproduction(file.name, DIFFERENT, "its bytes differ")
    return Reproduction(file.name, REDRAWN, "its tables' last digits, the code or the libraries differ")


def compare(roots: list[File], twin: Path) -> list[Reproduction]:
    """Compare the twin's files with these results, and with the tables that they were made from."""
    made = (file for file in behind(roots) if file.kind == RESULT)
    return [
        _compare(file, twin)
        for file in made
        if file in roots or not Path(file.name).is_relative_to(layout.CACHE)
    ]


def _steps_behind(files: list[File]) -> str:
    """Return the `HELD_STEPS` value that limits the twin to the checkpoints behind these files."""
    read = (checkpoint_of(file.maker.record) for file in files if file.maker)
    return holding(filter(None, read))


def reproduce(found: Audit, whole: bool, tell: Callable[[str], None]) -> list[Reproduction]:
    """Compute the audited results again and compare them. `whole` is true for the audit of a whole study."""
    roots = [root for root in found.roots if not (whole and root.path.is_relative_to(layout.CACHE))]
    # Skip exported files; their sources are roots too.
    roots = [root for root in roots if not root.path.is_absolute()]
    # A partial report is skipped, since remaking it would run the whole study.
    roots = [root for root in roots if not (root.maker and root.maker.is_partial)]
    comparisons = []
    for snapshot, own in by_snapshot(found, roots).items():
        with tempfile.TemporaryDirectory(prefix="isogloss-") as scratch:
            twin = make_twin(snapshot, Path(scratch), behind(own))
            settings = (
                "the settings and data that it was made with" if snapshot else "today's settings and data"
            )
            tell(f"Computing it again in {scratch}, with {settings}")
            names = (root.name for root in own)
            words = [sys.executable, "-P", "-m", "isogloss", "run", "-d", str(twin), *names]
            held = os.environ | {HELD_STEPS: _steps_behind(behind(own))}
            # A file whose job fails is reported as "not made again".
            subprocess.run(words, stdout=sys.stderr, env=held, check=False)
            comparisons += compare(own, twin)
    return comparisons
