"""Puts a stored result back under results/, in place of computing it again."""

from collections.abc import Mapping

from isogloss.store.deleted import note_checkpoint
from isogloss.store.job import Job
from isogloss.store.lineage import describe_inputs, lineage
from isogloss.store.migrate import is_checked
from isogloss.store.records import FORMAT_VERSION, Record, with_checksum, write_record
from isogloss.store.results import hand_out, remember


def _named(entries: Mapping[str, Record]) -> set[tuple[str, str]]:
    return {(entry["path"], entry["sha256"]) for entry in entries.values()}


def restore(job: Job, key: str, record: Record) -> Record:
    """Give the job's outputs the bytes that `record` describes, and return the record that they now have.

    That is a new record only if the result was stored under other paths, as for a renamed model or a variant.
    """
    for name, path in job.outputs.items():
        hand_out(record["outputs"][name]["sha256"], path)
    inputs, upstream = describe_inputs(job)
    outputs = {name: record["outputs"][name] | {"path": path} for name, path in job.outputs.items()}
    behind = lineage(job, inputs, upstream, job.outputs)
    named = (_named(record["inputs"]), _named(record["outputs"]), record["models"])
    if named != (_named(inputs), _named(outputs), behind["models"]):
        record = record | {
            "format_version": FORMAT_VERSION,
            "version": job.version,
            "checked": is_checked(record),
        }
        record |= {"key": key, "variant": job.variant, "wildcards": job.wildcards, "settings": job.settings}
        record |= {"inputs": inputs, "outputs": outputs, **behind}
        remember(record := with_checksum(record))
    for path in job.outputs.values():
        write_record(path, record)
    note_checkpoint(record)
    return record
