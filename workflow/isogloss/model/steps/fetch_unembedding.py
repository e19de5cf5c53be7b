"""Downloads the tensors that a model's unembedding is read from, and no other weights."""

from isogloss.model import hub
from isogloss.model.steps.refetch_model import checking_ranges, unembedding_file
from isogloss.model.unembedding_tensors import unembedding_tensors
from isogloss.step import Step
from isogloss.storage.stand_ins import StandIn
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.records import read_record


def _differs_from_before(step: Step, checkpoint: Checkpoint) -> bool:
    """Return whether the study's stored unembedding of this checkpoint differs from the downloaded tensor."""
    stand_in, record = StandIn.read(path := unembedding_file(step)), read_record(path)
    is_its_own = record and list(map(Checkpoint.of, record["models"].values())) == [checkpoint]
    return bool(stand_in and is_its_own and not stand_in.find(checkpoint.weights.weight_paths()))


def run(step: Step) -> None:
    checkpoint = Checkpoint.read(step.inputs["checkpoint"])
    with checking_ranges(step):
        hub.bring_back_headers(checkpoint)
        if not checkpoint.weights.is_present():
            files = hub.download_tensors(checkpoint.weights, unembedding_tensors(step))
            # Only a whole file can be checked against the Hub's hash, to decide which download was right.
            if _differs_from_before(step, checkpoint):
                hub.complete_files(checkpoint.weights, files)
    checkpoint.write(step.outputs["fetched_unembedding"])
