"""Sets up a twin: a copy of the study without its results, in which the audit computes them again."""

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from isogloss import layout
from isogloss.audit.graph import USER, File
from isogloss.audit.integrity import is_outside
from isogloss.errors import UserError
from isogloss.store import results, snapshots
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import content_hash
from isogloss.store.lineage import WIKIPEDIA_STEPS, fetched_models
from isogloss.store.pins import ANY_REVISION, commit_file, named_sources
from isogloss.store.records import Record, load_record, write_record
from isogloss.store.snapshots import Snapshot
from isogloss.study.config import Study
from isogloss.study.loading import load_settings, read_document, yaml
from isogloss.study.model_sources import local_base
from isogloss.study.origins import local_folder, model_folders, own_files, user_path
from isogloss.study.renaming import renamed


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
