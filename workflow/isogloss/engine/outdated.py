"""Moves aside tables and figures that no longer match the study, so that none is mistaken for current."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from isogloss import layout
from isogloss.engine.hand_edits import edit_notices, find_edits, keep_edits
from isogloss.engine.listing import files_under
from isogloss.engine.partial_report import still_stands
from isogloss.engine.safekeeping import keep_in_store
from isogloss.engine.staleness import Plan
from isogloss.store import results
from isogloss.store.hashes import content_hash
from isogloss.store.job import Job
from isogloss.store.records import read_record, recorded_hash

_PARTS = {
    "models": "of the model {}",
    "variants": "of the variant {}",
    "summary": "in summary/",
    "paper": "in paper/",
}


def recorded_under(*folders: Path) -> list[Path]:
    """Return the files in these folders that have a record. A user's other files there are left alone."""
    records = (path for path in files_under(*folders) if path.endswith(layout.RECORD_SUFFIX))
    return sorted(Path(path.removesuffix(layout.RECORD_SUFFIX)) for path in records)


def _is_current(plan: Plan, output: Path) -> bool:
    maker = plan.maker(str(output))
    record = (plan.placed(maker) or read_record(output)) if maker else None
    if record is None or maker is None:
        return False
    return (
        still_stands(plan, maker, record)
        if record["settings"].get("unfinished")
        else plan.status(maker).current
    )


def _without_record() -> list[Path]:
    """Return the results whose record was deleted.

    A file that no job wrote there is the user's, and stays.
    """
    hashes = {
        Path(path): str(content_hash(path))
        for path in files_under(*layout.PUBLIC)
        if not (path.endswith(layout.RECORD_SUFFIX) or os.path.exists(path + layout.RECORD_SUFFIX))
        if os.path.isfile(path)
    }
    stored = {path: checksum for path, checksum in hashes.items() if results.holds(checksum)}
    records = list(results.every_record()) if stored else []
    return [
        path
        for path, checksum in stored.items()
        if any(recorded_hash(record, str(path)) == checksum for record in records)
    ]


def find_outdated(plan: Plan) -> list[Path]:
    report = [layout.REPORT] if layout.REPORT.exists() or layout.record(layout.REPORT).exists() else []
    outputs = (*recorded_under(*layout.PUBLIC), *_without_record(), *report)
    return [output for output in outputs if not _is_current(plan, output)]


def summed_up(files: Iterable[Path | str]) -> str:
    """Describe a list of results, as in `the report, 90 files of the model b and 3 files in summary/`."""
    paths = list(map(Path, files))
    counts = Counter(_PARTS[path.parts[1]].format(path.parts[2]) for path in paths if path != layout.REPORT)
    *others, last = ["the report"] * (layout.REPORT in paths) + [
        f"{count:,} file{'s' * (count > 1)} {part}" for part, count in counts.items()
    ]
    return f"{', '.join(others)} and {last}" if others else last


def outdated_notices(outdated: Iterable[Path], remade: Iterable[Job], is_planned: bool = False) -> list[str]:
    """Return what to tell the user of these outdated files. `remade` are the jobs that the run asks for."""
    if not (moved := list(outdated)):
        return []
    asked = {path for job in remade for path in job.outputs.values()}
    lost = [path for path in moved if str(path) not in asked and path != layout.REPORT]
    verb, makes = ("would be", "would not make") if is_planned else ("are", "does not make")
    notice = f"These results are out of date, and {verb} moved to {layout.OUTDATED}/: "
    notice += f"{summed_up(moved)}."
    if lost:
        notice += f" This run {makes} {'them' if lost == moved else summed_up(lost)} again."
    if layout.REPORT in moved and str(layout.REPORT) not in asked:
        notice += " In place of the study's whole report, it writes a shorter report of what is current."
    return [notice]


def tidy(plan: Plan, remade: Iterable[Job] = ()) -> list[str]:
    """Save the user's edits, move outdated results to results/outdated/, and return notices for the user."""
    edits = find_edits(plan)
    notices = edit_notices(edits)
    keep_edits(edits)
    outdated = find_outdated(plan)
    notices += outdated_notices(filter(Path.exists, outdated), remade)
    for maker in filter(None, (plan.maker(str(output)) for output in outdated)):
        keep_in_store(plan, maker, at_risk=True)
    for path in (path for output in outdated for path in (output, layout.record(output)) if path.exists()):
        layout.set_aside(path).parent.mkdir(parents=True, exist_ok=True)
        path.replace(layout.set_aside(path))
    remove_empty_folders(*layout.PUBLIC)
    return notices


def remove_empty_folders(*tops: Path) -> None:
    for top in tops:
        for folder, _, files in os.walk(top, topdown=False):
            if folder != str(top) and not (files or os.listdir(folder)):
                os.rmdir(folder)
