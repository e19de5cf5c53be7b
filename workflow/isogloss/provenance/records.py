"""The provenance record that stands beside each output, and the key that it carries."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.errors import UserError

FORMAT_VERSION = 1
Record = dict[str, Any]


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


def read_record(output: Path) -> Record | None:
    """The record beside an output, or None where it is absent or damaged."""
    path = layout.record(output)
    try:
        record: Record = json.loads(path.read_bytes())
        version = int(record["format_version"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
    if version > FORMAT_VERSION:
        raise UserError(f"{path} was written by a newer isogloss (format {version}). Upgrade isogloss.")
    return record


def write_record(output: Path, record: Record) -> None:
    path = layout.record(output)
    draft = layout.partial(path)
    text = json.dumps({"format_version": FORMAT_VERSION, **record}, indent=1, ensure_ascii=False)
    draft.write_text(text + "\n", encoding="utf-8")
    draft.replace(path)
