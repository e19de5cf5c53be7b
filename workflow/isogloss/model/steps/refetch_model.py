"""Downloads the very files that a study was started with, where the Hub cache no longer has them."""

from isogloss.errors import UserError
from isogloss.model import hub
from isogloss.model.checkpoint import Checkpoint
from isogloss.provenance.hashes import sha256
from isogloss.step import Step


def run(step: Step) -> None:
    checkpoint = Checkpoint.read(step.inputs["checkpoint"])
    for part in checkpoint.parts():
        if part.commit:
            hub.download_files(part.source, part.commit, list(part.files))
        for name, expected in part.files.items():
            if sha256(path := part.folder() / name) != expected:
                raise UserError(
                    f"{path} is not the file that this study was started with. Delete it and run again."
                )
    checkpoint.write(step.outputs["refetched"])
