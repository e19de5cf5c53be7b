"""Downloads what the Hub cache lacks of a model's whole files, and checks each against the study's hash."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from isogloss.errors import UserError
from isogloss.model import hub
from isogloss.step import Step
from isogloss.store import results
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.matrices import is_refuted
from isogloss.store.records import read_record


def unembedding_file(step: Step) -> Path:
    return step.inputs["checkpoint"].with_name("unembedding.safetensors")


@contextmanager
def checking_ranges(step: Step) -> Iterator[None]:
    """Discard the stored unembedding if the files completed in this block show that it was corrupted."""
    path = unembedding_file(step)
    was_known = (record := read_record(path)) and is_refuted(record)  # if so, this run recomputes it
    yield
    if not was_known and (record := read_record(path)) and is_refuted(record):
        results.forget(record["key"])
        path.unlink(missing_ok=True)
        raise UserError(
            "The unembedding that was used so far is not that of the model's whole, verified files. "
            "Its results are withdrawn. Run the study again to recompute them."
        )


def run(step: Step) -> None:
    checkpoint = Checkpoint.read(step.inputs["checkpoint"])
    with checking_ranges(step):
        hub.bring_back(checkpoint)
    step.facts["verified"] = checkpoint.verification()
    checkpoint.write(step.outputs["refetched"])
