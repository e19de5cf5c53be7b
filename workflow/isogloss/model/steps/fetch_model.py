"""Finds a model's files, and records their commit and hashes. Of weights it downloads only the headers."""

from dataclasses import replace

from isogloss.model.checkpoint import CONFIG, weight_files
from isogloss.model.hub import describe_weights, known_hash, locate_model
from isogloss.model.tensors import measure_size, stored_tensors
from isogloss.model.trainer_state import logged_losses
from isogloss.step import Step
from isogloss.storage.weight_files import stated
from isogloss.store.checkpoint import Checkpoint


def _hashed(_prefix: str, part: Checkpoint) -> Checkpoint:
    return replace(part, files={name: known_hash(part.folder() / name) for name in part.files})


def run(step: Step) -> None:
    found = locate_model(step.settings, weights=False)
    for part in (found, found.weights):
        weight_files(part.source, part.files, part.folder())  # refuses a model that has none
    describe_weights(found)
    step.facts["verified"] = found.verification()
    (checkpoint := found.with_parts(_hashed)).write(step.outputs["checkpoint"])
    if step.settings.get("deletable"):
        step.facts["last_loss"] = logged_losses(checkpoint.folder())[-1:]
    weights = checkpoint.weights
    sizes = (said.size if (said := stated(path)) else path.stat().st_size for path in weights.paths())
    stored = stored_tensors(weights.folder(), weights.files)
    step.facts["size"] = measure_size(stored, sum(sizes), weights.folder() / CONFIG)
