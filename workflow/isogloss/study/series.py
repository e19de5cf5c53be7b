"""Lists the steps of a series: a Trainer's checkpoints, or a Hub model's revisions. Each is a model."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.errors import UserError
from isogloss.model.checkpoint import has_tokenizer, is_adapter, local_files, named_base
from isogloss.model.tensors import stored_tensors
from isogloss.model.trainer_state import TRAINER_STATE
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.deleted import read_before
from isogloss.study.sections import Model, Series, Tokenizer

# Holds the steps that a run began with, so that all its launches ignore checkpoints saved later.
HELD_STEPS = "ISOGLOSS_SERIES_STEPS"
_CHECKPOINT = re.compile(r"checkpoint-(0|[1-9][0-9]*)")


class SavedCheckpoint(Model):
    """A model in a Trainer's folder, which the Trainer may delete. `files` are those that it has or had."""

    files: list[str]
    base: Path | None  # of an adapter, if that is a folder
    is_deleted: bool


class Steps(NamedTuple):
    models: dict[int, Model]  # in the order of their steps
    passed_over: dict[int, str]  # the reason why each unusable step is left out


def step_name(series: str, step: int) -> str:
    return f"{series}-{step}"


def is_deleted(model: Model) -> bool:
    return isinstance(model, SavedCheckpoint) and model.is_deleted


def trainer_folder(series: Series) -> Path | None:
    return None if series.revisions else Path(os.path.expanduser(series.source))


def _numbered(folders: Iterable[Path]) -> dict[int, Path]:
    return {int(found[1]): each for each in folders if (found := _CHECKPOINT.fullmatch(each.name))}


def _whole_files(folder: Path, needs_state: bool) -> list[str]:
    """Return the files that loading reads, or raise a UserError if the checkpoint is incomplete."""
    if needs_state and not os.path.isfile(folder / TRAINER_STATE):
        raise UserError(f"{folder} has no {TRAINER_STATE}, which a Trainer writes last.")
    stored_tensors(folder, names := local_files(folder))  # refuses a file that is cut short
    return names


def _shared_settings(series: Series) -> dict[str, Any]:
    return {"precision": series.precision, "gpus": series.gpus}


def _tokenizer(series: Series, has_own: bool = False) -> Tokenizer | None:
    of_base = None if has_own or not series.base else Tokenizer(**series.base.model_dump())
    return series.tokenizer or of_base


def _saved(series: Series, folder: Path, files: list[str], base: str | None, deleted: bool) -> Model:
    return SavedCheckpoint(
        source=str(folder),
        tokenizer=_tokenizer(series, has_tokenizer(files)),
        files=files,
        base=Path(base) if base else None,
        is_deleted=deleted,
        **_shared_settings(series),
    )


def _checkpoints(series: Series, run: Path) -> Iterator[tuple[int, Model | str]]:
    present = _numbered(each for each in run.glob("checkpoint-*") if os.path.isdir(each))
    earlier = read_before(run)
    needs_state = any(os.path.isfile(folder / TRAINER_STATE) for folder in present.values())
    held = json.loads(os.environ.get(HELD_STEPS, "{}")).get(str(run))
    for step, folder in (_numbered(earlier) | present).items():
        if step in series.skip or (held is not None and folder.name not in held):
            continue
        try:
            files = _whole_files(folder, needs_state)
            named = named_base(folder) if is_adapter(files) else None
            base = named.source if named and named.is_local else None
            yield step, _saved(series, folder, files, base, deleted=False)
        except (UserError, OSError) as error:
            if record := earlier.get(folder):  # it may be half deleted, or half written again
                (then,) = map(Checkpoint.of, record["models"].values())
                base = then.base.source if then.base and not then.base.commit else None
                yield step, _saved(series, folder, list(then.files), base, deleted=True)
            else:
                yield step, str(error)


def find_steps(series: Series) -> Steps:
    """Return the series' steps as they are now, with those that were measured and have since been deleted."""
    settings = _shared_settings(series)
    found: dict[int, Model | str] = {
        step: Model(source=series.source, revision=revision, tokenizer=_tokenizer(series), **settings)
        for step, revision in (series.revisions or {}).items()
        if step not in series.skip
    }
    if run := trainer_folder(series):
        found |= _checkpoints(series, run)
    if series.base:
        found[0] = Model(**series.base.model_dump(), tokenizer=series.tokenizer, **settings)
    ordered = sorted(found.items())
    return Steps(
        {step: each for step, each in ordered if not isinstance(each, str)},
        {step: each for step, each in ordered if isinstance(each, str)},
    )


def holding(checkpoints: Iterable[Path], runs: Iterable[Path] = ()) -> str:
    """Return the value of `HELD_STEPS` that limits their folders, and `runs`, to these checkpoints."""
    held: dict[str, list[str]] = {str(run): [] for run in runs}
    for folder in checkpoints:
        held.setdefault(str(folder.parent), []).append(folder.name)
    return json.dumps(held)
