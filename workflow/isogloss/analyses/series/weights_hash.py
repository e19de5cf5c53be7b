"""Writes one hash of a step's weights, whatever config and tokenizer they were saved with."""

from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import bytes_hash


def run(step: Step) -> None:
    files = (
        each for part in Checkpoint.read(step.inputs["checkpoint"]).parts() for each in part.files.items()
    )
    hashes = sorted(checksum for name, checksum in files if name.endswith(".safetensors"))
    step.outputs["weights"].write_text(bytes_hash(" ".join(hashes).encode()))
