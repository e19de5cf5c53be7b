"""Detects a stored unembedding that turns out not to match its model's files."""

from contextlib import suppress
from pathlib import Path

from isogloss.storage.stand_ins import StandIn
from isogloss.store import results
from isogloss.store.checkpoint import HASHED, Checkpoint
from isogloss.store.hashes import content_hash
from isogloss.store.migrate import was_misread
from isogloss.store.records import Record


def _is_intact(part: Checkpoint, names: list[str]) -> bool:
    return all(content_hash(part.folder() / name) == part.files[name] for name in names)


def _had_wrong_range(record: Record, weights: Checkpoint) -> bool:
    """Return whether a tensor that was downloaded alone differs from that of the verified whole file."""
    for read in (each for each in record.get("read_from", ()) if each["verified"] != HASHED):
        path, matrix = weights.folder() / read["file"], StandIn(**read["matrix"])
        if path.is_file() and not matrix.find([path]) and _is_intact(weights, [read["file"]]):
            return True
    return False


def _lacks_its_copy(record: Record, weights: Checkpoint) -> bool:
    """Return whether an adapter's changed matrix is stored only as a pointer into a different model.

    That happens when the other model has the adapter merged in, so that both matrices have the same hash.
    """
    output = record["outputs"]["unembedding"]
    stand_in = StandIn.read(Path(output["path"])) or StandIn.read(results.FILES / output["sha256"])
    if not stand_in or stand_in.sha256 != output["sha256"] or len(record.get("read_from", ())) == 1:
        return False
    is_merged = "read_from" in record
    return not stand_in.find(weights.weight_paths()) and (is_merged or _is_intact(weights, [*weights.files]))


def is_refuted(record: Record) -> bool:
    """Return whether this is an unembedding that must be made again, although its key is current."""
    if record["step"] != "unembedding":
        return False
    (model,) = map(Checkpoint.of, record["models"].values())
    with suppress(PermissionError):  # a colleague's weights may be unreadable
        return _had_wrong_range(record, model.weights) or bool(
            model.base and _lacks_its_copy(record, model.weights)
        )
    return False


def is_void(record: Record) -> bool:
    """Return whether a result is known to be wrong or unusable, whatever its key."""
    return was_misread(record) or is_refuted(record)
