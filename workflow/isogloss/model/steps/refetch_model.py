"""Downloads the very files that a study was started with, where the Hub cache no longer has them."""

from isogloss.errors import UserError
from isogloss.model import hub
from isogloss.model.checkpoint import Checkpoint
from isogloss.provenance.hashes import sha256
from isogloss.step import Step


def run(step: Step) -> None:
    checkpoint = Checkpoint.read(step.inputs["checkpoint"])
    if checkpoint.commit:
        hub.download_files(checkpoint.source, checkpoint.commit, list(checkpoint.files))
    for name, expected in checkpoint.files.items():
        if sha256(path := checkpoint.folder() / name) != expected:
            raise UserError(
                f"{path} is not the file that this study was started with. Delete it and run again."
            )
    checkpoint.write(step.outputs["refetched"])
