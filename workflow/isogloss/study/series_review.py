"""Finds the checkpoints of a series that are missing, unfinished, or from two different training runs."""

import os
from collections.abc import Iterator
from pathlib import Path

from isogloss.errors import UserError
from isogloss.model.trainer_state import logged_losses
from isogloss.store.deleted import read_before
from isogloss.store.pins import is_path
from isogloss.study.config import Study
from isogloss.study.sections import Series
from isogloss.study.series import SavedCheckpoint, Steps, step_name, trainer_folder

_MOST_NAMED = 3


def require_model(study: Study, model: str) -> None:
    """Refuse a name that is neither one of the study's models nor a step of one of its series."""
    if model not in study.all_models:
        latest = (step_name(name, max(each.models)) for name, each in study.steps.items() if each.models)
        known = ", ".join([*study.models, *(f"a step such as {name}" for name in latest)])
        raise UserError(f"The study has no model {model}. Give one of {known}.")


def _fault(series: Series, steps: Steps) -> str | None:
    if (run := trainer_folder(series)) is None:
        if os.path.isdir(os.path.expanduser(series.source)) or is_path(series.source):
            return f"{series.source} is a folder, which has no revisions. Remove `revisions`."
        return None if steps.models else "`skip` leaves no step. Remove some from it."
    if any(isinstance(model, SavedCheckpoint) for model in steps.models.values()):
        return None
    if not os.path.isdir(run):
        on_hub = "" if is_path(series.source) else " For a model on the Hub, list its `revisions`."
        return f"there is no folder {series.source}. Paths are relative to the study.{on_hub}"
    if any(run.glob("*.safetensors")) and not any(run.glob("checkpoint-*")):
        return f"{series.source} is one model. Give the folder that holds each `checkpoint-N`."
    if series.base:  # training may only just have begun
        return None
    why = next(iter(steps.passed_over.values()), "Give the Trainer's `output_dir`.")
    return f"{series.source} has no finished `checkpoint-N`. {why}"


def series_faults(study: Study) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each fault with its place in the config."""
    for name, steps in study.steps.items():
        if fault := _fault(study.series[name], steps):
            yield ("series", name), fault


def _of_other_runs(run: Path, steps: Steps) -> Iterator[tuple[int, int]]:
    """Yield each step whose logged losses disagree with the next checkpoint's, with that checkpoint."""
    records, later = read_before(run), None
    losses: dict[int, str] = {}
    for step, model in reversed(steps.models.items()):
        if not isinstance(model, SavedCheckpoint):
            continue
        folder = Path(model.source)
        own = records[folder].get("last_loss", []) if model.is_deleted else logged_losses(folder)
        if later is not None and any(losses.get(at, loss) != loss for at, loss in own):
            yield step, later
        if not model.is_deleted:
            later, losses = step, dict(own)


def series_warnings(study: Study) -> Iterator[str]:
    for name, steps in study.steps.items():
        for step, why in list(steps.passed_over.items())[:_MOST_NAMED]:
            yield f"{name}: step {step} is passed over until it is whole. {why}"
        if more := list(steps.passed_over)[_MOST_NAMED:]:
            yield f"{name}: so are steps {', '.join(map(str, more))}."
        if len(steps.models) < 2:
            yield f"{name} has only one step so far, and so no drift."
        run = trainer_folder(study.series[name])
        if run and (mixed := dict(_of_other_runs(run, steps))):
            yield (
                f"{name}: by their logged losses, step {max(mixed.values())} is not of the same training run "
                f"as {', '.join(map(str, sorted(mixed)))}. Was training started again in this folder? "
                "List the old run's steps under `skip`."
            )
