"""Remembers the files of a series' checkpoints, so that results stay valid after a Trainer deletes them.

`store/checkpoints/<hash of the Trainer's folder>/checkpoint-N` names the record of the job that last read
that checkpoint. Notes are filed by folder, not by the series' name, so that two training runs are never
mixed.
"""

from pathlib import Path

from isogloss import layout
from isogloss.storage.drafts import drafting
from isogloss.store.hashes import bytes_hash
from isogloss.store.records import Record, load_record, read_record

_NOTES = layout.STORE / "checkpoints"


def _notes_of(run: Path) -> Path:
    return _NOTES / bytes_hash(str(run).encode())[:16]


def checkpoint_of(record: Record | None) -> Path | None:
    """Return the folder that this job read, if it is one of a series' checkpoints."""
    return Path(record["settings"]["source"]) if record and record["settings"].get("deletable") else None


def note_checkpoint(record: Record) -> None:
    """Note a stored record if its job read one of a series' checkpoints."""
    if folder := checkpoint_of(record):
        with drafting(_notes_of(folder.parent) / folder.name) as draft:
            draft.write_text(record["checksum"])


def _noted(note: Path) -> Record | None:
    checksum = note.read_text(errors="replace") if note.is_file() else ""
    return load_record(layout.STORE / f"records/{checksum}.json") if checksum.isalnum() else None


def read_before(run: Path) -> dict[Path, Record]:
    """Map each checkpoint that the study has read in this Trainer's folder to that job's record."""
    if layout.EXPORT_NOTE.exists():  # an export has records, but no store
        records = map(read_record, layout.CACHE.glob("models/*/checkpoint.json"))
    else:
        records = map(_noted, _notes_of(run).glob("[!.]*"))
    found = ((checkpoint_of(record), record) for record in records)
    return {folder: record for folder, record in found if record and folder and folder.parent == run}


def last_hash(path: Path | str) -> str | None:
    """Return the hash that a file of a series' checkpoint had when last read, or None for any other file."""
    file = Path(path)
    record = _noted(_notes_of(file.parent.parent) / file.parent.name)
    entry = record and record["inputs"].get(file.name)
    return str(entry["sha256"]) if entry else None
