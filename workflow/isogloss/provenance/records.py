"""The provenance record that stands beside each output, and the key that it carries."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.errors import UserError

FORMAT_VERSION = 1
FIGURE_MARK = "isogloss key "  # in a figure's metadata, before the key of the job that drew it
Record = dict[str, Any]

_CHECKSUM = b',\n "checksum": "'


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def job_key(
    step: str,
    wildcards: Mapping[str, str],
    settings: Mapping[str, Any],
    code: str,
    input_hashes: Mapping[str, str | None],
) -> str:
    """A hash of all that decides a job's result. Inputs count by role and content, not by path."""
    return hashlib.sha256(canonical([step, wildcards, settings, code, input_hashes]).encode()).hexdigest()


def _sealed(body: bytes) -> bytes:
    """A record's last member is the SHA-256 of all the bytes before it."""
    return body + _CHECKSUM + hashlib.sha256(body).hexdigest().encode() + b'"\n}\n'


def read_record(output: Path) -> Record | None:
    """The record beside an output, or None where it is absent or was altered."""
    path = layout.record(output)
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


def write_record(output: Path, record: Record) -> None:
    path = layout.record(output)
    draft = layout.partial(path)
    text = json.dumps({"format_version": FORMAT_VERSION, **record}, indent=1, ensure_ascii=False)
    draft.write_bytes(_sealed(text.removesuffix("\n}").encode()))
    draft.replace(path)


def recorded_hash(record: Record, path: str) -> str | None:
    """What the record says of one of its job's outputs."""
    return next((str(each["sha256"]) for each in record["outputs"].values() if each["path"] == path), None)
