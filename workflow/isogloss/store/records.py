"""Reads and writes provenance records: the JSON file beside each output that says how it was made."""

import json
import re
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.errors import UserError
from isogloss.storage.drafts import drafting
from isogloss.store.hashes import bytes_hash

FORMAT_VERSION = 2
FIGURE_MARK = "isogloss key "  # in a figure's metadata, before the key of the job that drew it
Record = dict[str, Any]

_BASE_LOGITS = re.compile(r"results/cache/(variants/[^/]+/)?models/[^/]+/languages/[^/]+/logits.safetensors")
_CHECKSUM = b',\n "checksum": "'


def _sealed(body: bytes) -> bytes:
    """Close a record with the SHA-256 of all its bytes so far, so that any later edit can be seen."""
    return body + _CHECKSUM + bytes_hash(body).encode() + b'"\n}\n'


def _intact(path: Path | str) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            content = file.readall()
    except FileNotFoundError:
        return None
    return content if content == _sealed(content.rpartition(_CHECKSUM)[0]) else None


def load_record(path: Path | str) -> Record | None:
    """Return the record in this file, or None if the file is absent or was altered."""
    if (content := _intact(path)) is None:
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
    """Write the record. One that was loaded and not changed is written byte for byte as it was."""
    with drafting(path) as draft:
        draft.write_bytes(encoded_record(record))


def read_record(output: Path | str) -> Record | None:
    """Return the record beside an output, if it is there and intact."""
    return load_record(f"{output}{layout.RECORD_SUFFIX}")


def has_record(output: str, record: Record) -> bool:
    """Return whether this record is beside the output and intact. It compares checksums, to avoid parsing."""
    content = _intact(output + layout.RECORD_SUFFIX) or b""
    return content.rpartition(_CHECKSUM)[2].startswith(record["checksum"].encode())


def write_record(output: Path | str, record: Record) -> None:
    save_record(layout.record(Path(output)), record)


def is_retired(path: str) -> bool:
    """Return whether this is a kind of intermediate that earlier releases stored, and nothing reads now."""
    return bool(_BASE_LOGITS.fullmatch(path))


def kept_outputs(record: Record) -> list[Record]:
    """Return the record's output entries, without those that only earlier releases stored."""
    return [each for each in record["outputs"].values() if not is_retired(each["path"])]


def recorded_hash(record: Record, path: str) -> str | None:
    """Return the hash that the record gives for this output, or None if its job did not write that path."""
    return next((str(each["sha256"]) for each in record["outputs"].values() if each["path"] == path), None)
