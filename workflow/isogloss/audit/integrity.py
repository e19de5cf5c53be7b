"""Checks each file of a graph against its recorded hash."""

import json
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from isogloss import __version__, bundle, layout
from isogloss.audit.graph import (
    ALTERED,
    BUNDLED,
    LEFT_OUT,
    MISSING,
    OK,
    OUTDATED,
    RESULT,
    UNCHECKED,
    File,
    Graph,
)
from isogloss.engine.revision import revision
from isogloss.errors import UserError
from isogloss.storage.weight_files import stated
from isogloss.store import results
from isogloss.store.deleted import last_hash
from isogloss.store.hashes import content_hash, sha256

EXPORT_FORMAT_VERSION = 2
_READERS = 4
_UNREADABLE = "unreadable"


def is_outside(path: Path) -> bool:
    return path.is_absolute() or ".." in path.parts


def apply_export_note(files: Iterable[File]) -> None:
    """In an export, mark the files that were left out on purpose, and find those that were moved into it."""
    if not layout.EXPORT_NOTE.is_file():
        return
    try:
        note = json.loads(layout.EXPORT_NOTE.read_bytes())
        version, left_out, moved = int(note["format_version"]), set(note["left_out"]), dict(note["moved"])
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{layout.EXPORT_NOTE} is damaged. Unpack the export again.") from None
    if version > EXPORT_FORMAT_VERSION:
        raise UserError(f"This export was written by a newer isogloss (format {version}). Upgrade isogloss.")
    for file in files:
        file.path = Path(moved.get(file.name, file.path))
        if file.name in left_out and not os.path.exists(file.path):
            file.mark(LEFT_OUT, "left out of the export on purpose")


def _of_other_versions(graph: Graph) -> set[File]:
    """Return the bundled files that another release read. These may legitimately differ from this one's."""
    today = __version__, revision(bundle.ROOT)["commit"]
    others = (
        run
        for run in graph.runs.values()
        if (run.record["isogloss"]["version"], run.record["isogloss"]["commit"]) != today
    )
    return {file for run in others for file in run.inputs.values() if file.kind == BUNDLED}


def _mark_past(file: File) -> None:
    """Mark as out of date a changed file that only an earlier result used. That is not a fault."""
    if results.holds(str(file.sha256)):
        file.path = results.FILES / str(file.sha256)
        file.mark(OUTDATED, "it has changed since, and the store has it as it was")
    elif file.kind == RESULT:
        file.mark(OUTDATED, "it was made again or freed since, so that version cannot be checked")
    else:
        file.mark(OUTDATED, "it has changed or gone since, and the store has no copy")


def _hash_of(path: Path, afresh: bool) -> str | None:
    try:
        return (sha256 if afresh else content_hash)(path)
    except PermissionError:
        return _UNREADABLE
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def check_hashes(graph: Graph, files: Iterable[File], present_study: set[File], afresh: bool) -> None:
    """Mark each of the files that no longer has its recorded hash.

    `present_study` holds the files that the current results were made from. Unless `afresh`, a large file's
    cached hash is trusted as long as the file has not been written to.
    """
    checked = [file for file in files if file.state == OK and file.sha256]
    paths = sorted({file.path for file in checked})
    with ThreadPoolExecutor(_READERS) as readers:
        hashes = readers.map(partial(_hash_of, afresh=afresh), paths)
        found = {path: checksum for path, checksum in zip(paths, hashes, strict=True) if checksum}
    wrong = [file for file in checked if found.get(file.path) != file.sha256]
    excused = _of_other_versions(graph) if wrong else set()
    for file in wrong:
        if found.get(file.path) == _UNREADABLE:
            file.mark(UNCHECKED, "you have no permission to read it")
        elif file in excused:
            file.mark(OUTDATED, "this isogloss bundles another version of it")
            file.by_upgrade = True
        elif file.path.is_relative_to(results.FILES) or file not in present_study:
            _mark_past(file)
        elif file.path in found:
            file.mark(ALTERED, f"its SHA-256 starts {found[file.path][:12]}, not {str(file.sha256)[:12]}")
        elif (said := stated(file.path)) and said.sha256 == file.sha256:
            file.mark(UNCHECKED, "only what was read of it was downloaded, and the Hub stated this hash")
        elif last_hash(file.path) == file.sha256:
            file.mark(UNCHECKED, "its checkpoint has been deleted since it was measured")
        elif file.kind != BUNDLED and is_outside(file.path):
            file.mark(UNCHECKED, "it lies outside the study, and is not on this machine")
        else:
            file.mark(MISSING, "")
