"""Inspects a model for `isogloss check`, before any job does. It downloads no weights."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from isogloss.engine.dag import Jobs
from isogloss.engine.staleness import Plan
from isogloss.model.checkpoint import QUANTISER_FILES
from isogloss.model.tensors import looks_plain, stored_tensors
from isogloss.model.vocabulary import Vocabulary
from isogloss.store.checkpoint import Checkpoint
from isogloss.study.origins import local_folder


def _has_weights(checkpoint: Checkpoint) -> bool:
    parts = (checkpoint, checkpoint.weights)
    return all(each.is_present() and any(n.endswith(".safetensors") for n in each.files) for each in parts)


def _is_plain_release(checkpoint: Checkpoint) -> bool:
    """Return whether this is an ordinary Hub model, whose slow inspection can be left to the run."""
    is_release = checkpoint.commit is not None and checkpoint.base is None
    return is_release and looks_plain(stored_tensors(checkpoint.folder(), checkpoint.files))


def _inspect(checkpoint: Checkpoint, is_suspect: bool, to_run: bool) -> tuple[Vocabulary, list[str]]:
    if _has_weights(checkpoint) and (is_suspect or not _is_plain_release(checkpoint)):
        from isogloss.model.inspection import inspect_layers, inspect_vocabulary

        vocabulary = inspect_vocabulary(checkpoint)
        if to_run:
            inspect_layers(checkpoint)
        return vocabulary, []
    from isogloss.model.architecture import read_config, require_runnable
    from isogloss.model.tokenizer_loading import load_vocabulary

    folder = checkpoint.weights.folder()
    if to_run:
        require_runnable(folder, read_config(folder))
    quantisers = sorted(QUANTISER_FILES & checkpoint.weights.files.keys())
    notes = [f"It has a {name}. If its weights are quantised, the run will refuse it." for name in quantisers]
    return load_vocabulary(folder, checkpoint.adapter, named=checkpoint.named_tokenizer), notes


def review_model(
    jobs: Jobs, plan: Plan, model: str, to_run: bool = True
) -> tuple[Callable[[], Vocabulary], list[str]]:
    """Return a function that gives the model's vocabulary, and warnings. Raise if the model is refused.

    With `to_run=False`, faults that would affect only a forward pass are ignored.
    """
    exported = jobs.one("vocabulary", model=model)
    entry = jobs.study.all_models[model]
    folder, current = local_folder(entry), False
    # Reuse the `vocabulary` job's result only for a Hub model. For a folder, that would mean hashing its
    # weights.
    if folder is None:
        _, record, current = plan.status(exported)
        if current and record and record.get("layers_sound"):
            files = [Path(exported.outputs[name]) for name in ("tokenizer", "vocabulary")]
            return cache(lambda: Vocabulary.read(*files)), record["corrections"] + record["warnings"]
    from isogloss.model.hub import locate_model  # slow to import, and often not needed

    found = locate_model(jobs.one("fetch_model", model=model).settings, weights=False)
    # If the vocabulary is current here, an earlier run found a fault in the model's layers.
    vocabulary, notes = _inspect(found, is_suspect=current, to_run=to_run)
    return lambda: vocabulary, [*notes, *vocabulary.corrections, *vocabulary.warnings]
