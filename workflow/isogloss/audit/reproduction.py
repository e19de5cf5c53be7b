"""Computes results again in a twin of the study (see `twin`), and compares them with the originals."""

import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from isogloss import layout
from isogloss.audit.graph import FAULTS, OK, RESULT, USER, File, behind
from isogloss.audit.twin import make_twin
from isogloss.audit.verdict import Audit
from isogloss.errors import UserError
from isogloss.storage.tables import read_table
from isogloss.store import snapshots
from isogloss.store.deleted import checkpoint_of
from isogloss.store.hashes import sha256
from isogloss.store.records import read_record
from isogloss.study.series import HELD_STEPS, holding

IDENTICAL, CLOSE, REDRAWN, DIFFERENT = "identical", "within_tolerance", "redrawn", "different"
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-3, 1e-4


class Reproduction(NamedTuple):
    path: str
    outcome: str
    note: str = ""


def by_snapshot(found: Audit, roots: list[File]) -> dict[str | None, list[File]]:
    """Group results by the snapshot to recompute them with. None means the current config and data."""
    grouped: dict[str | None, list[File]] = {}
    for root in roots:
        snapshot = snapshots.snapshot_behind(root.maker.record) if root.maker and root.state != OK else None
        grouped.setdefault(snapshot, []).append(root)
    # A changed user file is no obstacle if a snapshot has its old contents.
    if any(file.kind != USER or None in grouped for file in found.having(*FAULTS)):
        raise UserError("Nothing is reproduced while a file is altered or missing.")
    return grouped


def _close(one: str, other: str) -> bool:
    try:
        return one == other or math.isclose(
            float(one), float(other), rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE
        )
    except ValueError:
        return False


def table_difference(old: Path, new: Path) -> str | None:
    """Describe the first difference between two tables, if there is one. The new table may have more columns.

    Text, ids and counts must be equal, and other numbers within the tolerance.
    """
    before, after = read_table(old), read_table(new)
    if len(before) != len(after) or (before and before[0].keys() - after[0].keys()):
        return "it has other rows or columns"
    for line, (one, other) in enumerate(zip(before, after, strict=True), start=2):
        for column, cell in one.items():
            exact = column.endswith("_id") or column.startswith("n_")
            if cell != other[column] and (exact or not _close(cell, other[column])):
                return f"line {line}, {column}: {cell} became {other[column]}"
    return None


def _compare(file: File, twin: Path) -> Reproduction:
    new, record = twin / file.name, read_record(twin / file.name)
    if not (new.is_file() and record and file.maker):
        return Reproduction(file.name, DIFFERENT, "it was not made again")
    if sha256(new) == file.sha256:
        return Reproduction(file.name, IDENTICAL)
    if new.suffix == ".tsv" and file.path.is_file():
        difference = table_difference(file.path, new)
        return (
            Reproduction(file.name, DIFFERENT, difference) if difference else Reproduction(file.name, CLOSE)
        )
    old = file.maker.record
    same_start = all(record[name] == old[name] for name in ("key", "platform", "isogloss")) and all(
        # A job forked from a server also lists libraries that it did not use, so compare only shared ones.
        old["libraries"].get(name, version) == version
        for name, version in record["libraries"].items()
    )
    if same_start or new.suffix not in (".png", ".pdf", ".svg", ".html"):
        return Reproduction(file.name, DIFFERENT, "its bytes differ")
    return Reproduction(file.name, REDRAWN, "its tables' last digits, the code or the libraries differ")


def compare(roots: list[File], twin: Path) -> list[Reproduction]:
    """Compare the twin's files with these results, and with the tables that they were made from."""
    made = (file for file in behind(roots) if file.kind == RESULT)
    return [
        _compare(file, twin)
        for file in made
        if file in roots or not Path(file.name).is_relative_to(layout.CACHE)
    ]


def _steps_behind(files: list[File]) -> str:
    """Return the `HELD_STEPS` value that limits the twin to the checkpoints behind these files."""
    read = (checkpoint_of(file.maker.record) for file in files if file.maker)
    return holding(filter(None, read))


def reproduce(found: Audit, whole: bool, tell: Callable[[str], None]) -> list[Reproduction]:
    """Compute the audited results again and compare them. `whole` is true for the audit of a whole study."""
    roots = [root for root in found.roots if not (whole and root.path.is_relative_to(layout.CACHE))]
    # Skip exported files; their sources are roots too.
    roots = [root for root in roots if not root.path.is_absolute()]
    # A partial report is skipped, since remaking it would run the whole study.
    roots = [root for root in roots if not (root.maker and root.maker.is_partial)]
    comparisons = []
    for snapshot, own in by_snapshot(found, roots).items():
        with tempfile.TemporaryDirectory(prefix="isogloss-") as scratch:
            twin = make_twin(snapshot, Path(scratch), behind(own))
            settings = (
                "the settings and data that it was made with" if snapshot else "today's settings and data"
            )
            tell(f"Computing it again in {scratch}, with {settings}")
            names = (root.name for root in own)
            words = [sys.executable, "-P", "-m", "isogloss", "run", "-d", str(twin), *names]
            held = os.environ | {HELD_STEPS: _steps_behind(behind(own))}
            # A file whose job fails is reported as "not made again".
            subprocess.run(words, stdout=sys.stderr, env=held, check=False)
            comparisons += compare(own, twin)
    return comparisons
