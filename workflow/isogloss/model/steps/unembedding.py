"""Writes a pointer file for a model's unembedding, or the matrix itself if an adapter changes it."""

from isogloss.errors import UserError
from isogloss.model.tensors import stored_tensors
from isogloss.model.unembedding_tensors import unembedding_tensors
from isogloss.step import Step
from isogloss.storage.stand_ins import StandIn
from isogloss.store.checkpoint import HASHED, RANGE, Checkpoint
from isogloss.store.hashes import content_hash


def run(step: Step) -> None:
    checkpoint = Checkpoint.read(step.inputs["checkpoint"])
    folder, files = checkpoint.weights.folder(), checkpoint.weights.files
    stored, matrices = stored_tensors(folder, files), []
    for name in unembedding_tensors(step):
        file = stored[name].file.relative_to(folder).as_posix()
        is_hashed = content_hash(stored[name].file) == files[file]
        if not (matrix := StandIn.of(stored[name])):
            raise UserError(f"{name} is no longer in the Hub cache. Run the study again.")
        matrices.append(matrix)
        read = {"file": file, "tensor": name, "verified": HASHED if is_hashed else RANGE}
        step.facts.setdefault("read_from", []).append(read | {"matrix": matrix._asdict()})
    if len(matrices) == 1:
        matrices[0].write(step.outputs["unembedding"])
        return
    from isogloss.model.extraction import extract_unembedding
    from isogloss.model.unembedding import write_unembedding

    write_unembedding(step.outputs["unembedding"], extract_unembedding(folder, files, checkpoint.adapter))
