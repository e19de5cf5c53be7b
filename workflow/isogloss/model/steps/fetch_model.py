"""Finds or downloads a model's files, and records their commit and hashes."""

from pathlib import Path

from isogloss.model import hub
from isogloss.model.checkpoint import Checkpoint, local_files
from isogloss.model.tensors import measure_size, stored_tensors
from isogloss.provenance.hashes import sha256
from isogloss.step import Step


def run(step: Step) -> None:
    source = step.settings["source"]
    if step.settings["local"]:
        commit, names = None, local_files(Path(source))
    else:
        commit, names = hub.download(source, step.settings["revision"])
    folder = Checkpoint(source, commit, {}).folder()
    checkpoint = Checkpoint(source, commit, {name: sha256(folder / name) for name in names})
    checkpoint.write(step.outputs["checkpoint"])
    step.facts["size"] = measure_size(
        stored_tensors(folder, names), sum((folder / name).stat().st_size for name in names)
    )
