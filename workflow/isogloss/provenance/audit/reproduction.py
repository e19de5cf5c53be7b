"""Sets up a study's twin in a scratch folder, and compares what it computes with the records."""

import math
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from isogloss import layout
from isogloss.provenance.audit.graph import RESULT, USER, File, behind
from isogloss.provenance.hashes import sha256
from isogloss.provenance.records import read_record
from isogloss.storage.tables import read_table
from isogloss.study.config import Study
from isogloss.study.origins import ROLES, user_path

IDENTICAL, CLOSE, REDRAWN, DIFFERENT = "identical", "within_tolerance", "redrawn", "different"
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-3, 1e-4


class Comparison(NamedTuple):
    path: str
    outcome: str
    note: str = ""


def _named_paths(study: Study) -> Iterator[str | None]:
    yield study.mirror
    yield from (model.source for model in study.models.values())
    yield from (getattr(language, role) for language in study.languages.values() for role in ROLES)
    yield from (entry.file for entry in study.relations)
    yield from (entry.file for entry in study.similarity)


def make_twin(study: Study, scratch: Path, files: list[File]) -> Path:
    """With the config, links to what it names, and only what cannot be computed: pins and downloaded text."""
    twin = scratch / Path.cwd().relative_to(Path.cwd().anchor)  # as deep, so that `../data` stays inside
    kept = [layout.CONFIG, *layout.COMMITS.glob("*"), *layout.DOWNLOADS.glob("*/*")]
    for file in files:
        kept += (
            [file.path, layout.record(file.path)]
            if file.maker and file.maker.step == "fetch_wikipedia"
            else []
        )
    for path in kept:
        (twin / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, twin / path)
    targets = {path: path for path in map(user_path, filter(None, _named_paths(study)))}
    targets |= {Path(file.name): file.path for file in files if file.kind == USER}
    for path, target in sorted(targets.items()):
        link = Path(os.path.normpath(twin / path))
        if not path.is_absolute() and target.exists() and not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target.resolve())
    return twin


def _close(one: str, other: str) -> bool:
    try:
        return one == other or math.isclose(
            float(one), float(other), rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE
        )
    except ValueError:
        return False


def table_difference(old: Path, new: Path) -> str | None:
    """Text and whole numbers must be equal, and other numbers within the tolerance."""
    before, after = read_table(old), read_table(new)
    if len(before) != len(after) or (before and before[0].keys() != after[0].keys()):
        return "it has other rows or columns"
    for line, (one, other) in enumerate(zip(before, after, strict=True), start=2):
        for column, cell in one.items():
            exact = column.endswith("_id") or column.startswith("n_")
            if cell != other[column] and (exact or not _close(cell, other[column])):
                return f"line {line}, {column}: {cell} became {other[column]}"
    return None


def _compare(file: File, twin: Path) -> Comparison:
    new, record = twin / file.name, read_record(twin / file.name)
    if not (new.is_file() and record and file.maker):
        return Comparison(file.name, DIFFERENT, "it was not made again")
    if sha256(new) == file.sha256:
        return Comparison(file.name, IDENTICAL)
    if new.suffix == ".tsv" and file.path.is_file():
        difference = table_difference(file.path, new)
        return Comparison(file.name, DIFFERENT, difference) if difference else Comparison(file.name, CLOSE)
    same_start = all(
        record[name] == file.maker.record[name] for name in ("key", "libraries", "platform", "isogloss")
    )
    if same_start or new.suffix not in (".png", ".pdf", ".html"):
        return Comparison(file.name, DIFFERENT, "its bytes differ")
    return Comparison(file.name, REDRAWN, "its tables' last digits, the code or the libraries differ")


def compare(roots: list[File], twin: Path) -> list[Comparison]:
    """The roots, and the public results behind them."""
    results = (file for file in behind(roots) if file.kind == RESULT)
    return [
        _compare(file, twin)
        for file in results
        if file in roots or not Path(file.name).is_relative_to(layout.CACHE)
    ]
