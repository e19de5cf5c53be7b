"""The provenance record that stands beside each output."""

import hashlib
import json
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.errors import UserError
from isogloss.model.checkpoint import Checkpoint
from isogloss.storage.drafts import drafting

FORMAT_VERSION = 2
FIGURE_MARK = "isogloss key "  # in a figure's metadata, before the key of the job that drew it
Record = dict[str, Any]

_CHECKSUM = b',\n "checksum": "'


def _sealed(body: bytes) -> bytes:
    """A record's last member is the SHA-256 of all the bytes before it."""
    return body + _CHECKSUM + hashlib.sha256(body).hexdigest().encode() + b'"\n}\n'


def load_record(path: Path) -> Record | None:
    """None where the file is absent or was altered."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    if content != _sealed(content.rpartition(_CHECKSUM)[0]):
        return None
    record: Record = json.loads(content)
    if (version := record["format_version"]) > FORMAT_VERSION:
        raise UserError(f"{path} was written by a newer isogloss (format {version}). Upgrade isogloss.")
    return record


def encoded_record(record: Record) -> bytes:
    members = {name: value for name, value in record.items() if name != "checksum"}
    text = json.dumps({"format_version": FORMAT_VERSION, **members}, indent=1, ensure_ascii=False)
    return _sealed(text.removesuffix("\n}").encode())


def with_checksum(record: Record) -> Record:
    return dict(json.loads(encoded_record(record)))


def save_record(path: Path, record: Record) -> None:
    """A record that was loaded is saved byte for byte."""
    with drafting(path) as draft:
        draft.write_bytes(encoded_record(record))


def read_record(output: Path | str) -> Record | None:
    return load_record(layout.record(Path(output)))


def write_record(output: Path | str, record: Record) -> None:
    save_record(layout.record(Path(output)), record)


def model_contents(record: Record, name: str | None = None) -> str:
    """What a key sees of a model, by default the record's only one: the files that loading reads."""
    (model,) = [record["models"][name]] if name else record["models"].values()
    parts = zip(("", "base/"), Checkpoint.of(model).parts(), strict=False)
    files = {prefix + file: checksum for prefix, part in parts for file, checksum in part.files.items()}
    return hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()


def key_hashes(inputs: Record) -> dict[str, str]:
    return {role: entry.get("contents", entry["sha256"]) for role, entry in inputs.items()}


def recorded_hash(record: Record, path: str) -> str | None:
    """What the record says of one of its job's outputs."""
    return next((str(each["sha256"]) for each in record["outputs"].values() if each["path"] == path), None)
