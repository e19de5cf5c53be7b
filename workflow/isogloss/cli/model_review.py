"""Inspects a model for `isogloss check`, before any job does. It downloads no weights."""

from collections.abc import Iterable
from pathlib import Path

from isogloss.cli.terminal import warn
from isogloss.model.checkpoint import QUANTISER_FILES, Checkpoint
from isogloss.model.hub import locate
from isogloss.model.tensors import looks_plain, stored_tensors
from isogloss.model.vocabulary import Vocabulary
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.plan import Plan
from isogloss.study.origins import local_folder


def _tell(model: str, notes: Iterable[str]) -> None:
    for note in notes:
        warn(f"{model}: {note}")


def _has_weights(checkpoint: Checkpoint) -> bool:
    parts = checkpoint.parts()
    return all(each.is_present() and any(n.endswith(".safetensors") for n in each.files) for each in parts)


def _is_plain_release(checkpoint: Checkpoint) -> bool:
    """Building a model takes a second of imports, which for these is left to the run."""
    is_release = checkpoint.commit is not None and checkpoint.base is None
    return is_release and looks_plain(stored_tensors(checkpoint.folder(), checkpoint.files))


def _inspect(model: str, checkpoint: Checkpoint, is_suspect: bool) -> Vocabulary:
    if _has_weights(checkpoint) and (is_suspect or not _is_plain_release(checkpoint)):
        from isogloss.model.inspection import inspect_layers, inspect_vocabulary

        vocabulary = inspect_vocabulary(checkpoint)
        inspect_layers(checkpoint)
        return vocabulary
    from isogloss.model.architecture import read_config, require_runnable
    from isogloss.model.tokenizer_loading import load_vocabulary

    folder = checkpoint.weights.folder()
    require_runnable(folder, read_config(folder))
    for name in sorted(QUANTISER_FILES & checkpoint.weights.files.keys()):
        _tell(model, [f"It has a {name}. If its weights are quantised, the run will refuse it."])
    return load_vocabulary(folder, checkpoint.adapter)


def review_model(jobs: Jobs, model: str) -> Vocabulary:
    exported = jobs.one("vocabulary", model=model)
    entry = jobs.study.models[model]
    folder, current = local_folder(entry), False
    # A folder's weights would have to be hashed to know that the export is current.
    if folder is None:
        _, record, current = Plan(jobs.maker).status(exported)
        if current and record and record.get("layers_sound"):
            _tell(model, record["corrections"] + record["warnings"])
            return Vocabulary.read(*(Path(exported.outputs[name]) for name in ("tokenizer", "vocabulary")))
    found = locate(str(folder or entry.source), entry.revision, folder is not None, weights=False)
    vocabulary = _inspect(model, found, is_suspect=current)  # a run found a fault in its layers
    _tell(model, vocabulary.corrections + vocabulary.warnings)
    return vocabulary
