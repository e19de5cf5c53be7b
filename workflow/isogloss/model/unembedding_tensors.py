"""Names the tensors that a model's unembedding is read from, without transformers if possible."""

from pathlib import Path

from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import content_hash
from isogloss.store.records import read_record

FACT = "unembedding_tensors"  # kept in the record of `vocabulary`, so that its outputs need not change


def inspected_tensors(checkpoint: Path) -> list[str] | None:
    """Return the names that the inspection of this very checkpoint found, if its record has them."""
    record = read_record(checkpoint.with_name("vocabulary.json"))
    is_its_own = record and record["inputs"]["checkpoint"]["sha256"] == content_hash(checkpoint)
    return record.get(FACT) if record and is_its_own else None


def unembedding_tensors(step: Step) -> list[str]:
    """Return the name of the head's tensor, and then that of the embeddings if an adapter changes either."""
    if names := inspected_tensors(step.inputs["checkpoint"]):
        return names
    with step.importing():
        from isogloss.model.architecture import empty_model
        from isogloss.model.extraction import tensors_read
        from isogloss.model.tensors import stored_tensors

    checkpoint = Checkpoint.read(step.inputs["checkpoint"])
    folder = checkpoint.weights.folder()
    stored = stored_tensors(folder, checkpoint.weights.files)
    return tensors_read(folder, stored, empty_model(folder), checkpoint.adapter)
