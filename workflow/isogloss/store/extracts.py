"""An extract replaces one of the user's files in an export. It holds only the outputs made from that file.

A job that is given an extract writes those outputs again, so the rest of the study can be recomputed.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from isogloss.errors import UserError
from isogloss.step import Step
from isogloss.store.job import Job
from isogloss.store.keys import canonical
from isogloss.store.records import Record

SUFFIX = ".extract"
_FORMAT_VERSION = 1


def is_extract(path: Path | str) -> bool:
    return Path(path).suffix == SUFFIX


def reading(record: Record, texts: Mapping[str, str], warnings: list[str]) -> Record:
    """Return what an extract keeps of one job. `texts` holds each of that job's outputs, by path."""
    lines = {path: text.split("\n") for path, text in texts.items()}
    return {"step": record["step"], "settings": record["settings"], "warnings": warnings, "outputs": lines}


def encoded(readings: Iterable[Record]) -> bytes:
    members = {"extract_format_version": _FORMAT_VERSION, "readings": list(readings)}
    return json.dumps(members, indent=1, ensure_ascii=False).encode()


def _readings(path: Path) -> list[Any]:
    try:
        members = json.loads(path.read_bytes())
        version, readings = int(members["extract_format_version"]), list(members["readings"])
    except (ValueError, KeyError, TypeError):
        raise UserError(
            f"{path} is not an extract from an export. Unpack that again, or rename the file."
        ) from None
    if version > _FORMAT_VERSION:
        raise UserError(f"{path} was written by a newer isogloss (format {version}). Upgrade isogloss.")
    return readings


def replay(job: Job, step: Step) -> None:
    """Write the job's outputs from its extract, in place of running its step on the user's file."""
    path = next(filter(is_extract, job.file_paths.values()))
    for each in _readings(path):
        if not each["outputs"]:
            raise UserError(
                f"{path} stands for a monitor's own sentences or vector, which an export leaves out. "
                "Ask for an export that was made with --with-data."
            )
        shared = each["settings"].keys() & job.settings.keys()
        is_same = all(canonical(each["settings"][name]) == canonical(job.settings[name]) for name in shared)
        if is_same and each["outputs"].keys() >= set(job.outputs.values()):
            for name, output in job.outputs.items():
                step.outputs[name].write_bytes("\n".join(each["outputs"][output]).encode())
            step.facts["warnings"] = each["warnings"]
            return
    raise UserError(
        f"{path} holds only what its study read, and `{job.step}` would now read the file in another way. "
        "Go back to the exported config, or ask for an export that was made with --with-data."
    )
