"""Saves result files that the user has edited, before a run replaces or removes them."""

import os
import shutil
from itertools import count
from pathlib import Path

from isogloss import layout
from isogloss.engine.listing import files_under
from isogloss.engine.staleness import Plan
from isogloss.storage.drafts import drafting
from isogloss.store import results
from isogloss.store.hashes import LARGE_BYTES, content_hash
from isogloss.store.job import Maker
from isogloss.store.records import read_record, recorded_hash


def _is_edited(path: Path, name: Path, maker: Maker) -> bool:
    """Return whether a user edited this copy of the result `name`. Contents in the store are not edits."""
    if not (maker(str(name)) or layout.record(path).exists()):
        return False
    record, checksum = read_record(path), str(content_hash(path))
    return not ((record and recorded_hash(record, str(name)) == checksum) or results.holds(checksum))


def _place_for(path: Path, name: Path) -> Path:
    """Return the first path that is free or has the same contents: `methods.md`, `methods.2.md`, etc."""
    first = layout.EDITED / name.relative_to(layout.RESULTS)
    places = (first if n == 1 else first.with_name(f"{first.stem}.{n}{first.suffix}") for n in count(1))
    return next(place for place in places if content_hash(place) in (None, content_hash(path)))


def _is_intact(plan: Plan, path: str) -> bool:
    return bool((job := plan.maker(path)) and plan.placed(job))


def find_edits(plan: Plan) -> dict[Path, Path]:
    """Map each edited file to the path of the result that it is a version of."""
    found = (
        (top, Path(path))
        for top in (*layout.PUBLIC, layout.CACHE, layout.OUTDATED)
        for path in files_under(top)
        if not path.endswith(layout.RECORD_SUFFIX) and os.path.isfile(path)
        if top != layout.CACHE or os.path.getsize(path) < LARGE_BYTES  # large arrays are not edited
        if not _is_intact(plan, path)
    )
    names = {
        path: layout.RESULTS / path.relative_to(layout.OUTDATED) if top == layout.OUTDATED else path
        for top, path in found
    }
    if layout.REPORT.is_file() and not _is_intact(plan, str(layout.REPORT)):
        names[layout.REPORT] = layout.REPORT
    return {path: name for path, name in names.items() if _is_edited(path, name, plan.maker)}


def edit_notices(edits: dict[Path, Path], is_planned: bool = False) -> list[str]:
    kept = "would be kept" if is_planned else "is kept"
    return [
        f"{path} is not as isogloss wrote it. Your version {kept} as {_place_for(path, name)}."
        for path, name in edits.items()
    ]


def keep_edits(edits: dict[Path, Path]) -> None:
    """Move edited files to results/edited/, where nothing is ever replaced or removed."""
    for path, name in edits.items():
        with drafting(_place_for(path, name)) as draft:
            shutil.copyfile(path, draft)
        path.unlink()
        layout.record(path).unlink(missing_ok=True)
