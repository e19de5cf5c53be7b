"""Keeps tables and figures that no longer follow from the study from passing for current."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from isogloss import layout
from isogloss.provenance import store
from isogloss.provenance.edits import edit_notices, find_edits, keep_edits
from isogloss.provenance.hashes import content_hash
from isogloss.provenance.plan import Plan
from isogloss.provenance.records import read_record, recorded_hash
from isogloss.provenance.unfinished import still_stands

_PARTS = {
    "models": "of the model {}",
    "variants": "of the variant {}",
    "summary": "in summary/",
    "paper": "in paper/",
}


def recorded_under(*folders: Path) -> list[Path]:
    """The files that have a record. Whatever else the user keeps there is left alone."""
    records = (path for folder in folders for path in folder.rglob(f"[!.]*{layout.RECORD_SUFFIX}"))
    return sorted(path.with_name(path.name.removesuffix(layout.RECORD_SUFFIX)) for path in records)


def _is_current(plan: Plan, output: Path) -> bool:
    record, maker = read_record(output), plan.maker(str(output))
    if record is None or maker is None:
        return False
    return (
        still_stands(plan, maker, record)
        if record["settings"].get("unfinished")
        else plan.status(maker).current
    )


def _without_record() -> list[Path]:
    """Results whose record was deleted. A file that no job wrote in its place is a person's, and stays."""
    files = (path for top in layout.PUBLIC for path in sorted(top.rglob("[!.]*")) if path.is_file())
    hashes = {
        path: str(content_hash(path))
        for path in files
        if not (path.name.endswith(layout.RECORD_SUFFIX) or layout.record(path).exists())
    }
    stored = {path: checksum for path, checksum in hashes.items() if store.holds(checksum)}
    records = list(store.every_record()) if stored else []
    return [
        path
        for path, checksum in stored.items()
        if any(recorded_hash(record, str(path)) == checksum for record in records)
    ]


def find_outdated(plan: Plan) -> list[Path]:
    report = [layout.REPORT] if layout.REPORT.exists() or layout.record(layout.REPORT).exists() else []
    results = (*recorded_under(*layout.PUBLIC), *_without_record(), *report)
    return [output for output in results if not _is_current(plan, output)]


def summed_up(results: Iterable[Path | str]) -> str:
    """Such as `the report, 90 files of the model b and 3 files in summary/`."""
    paths = list(map(Path, results))
    counts = Counter(_PARTS[path.parts[1]].format(path.parts[2]) for path in paths if path != layout.REPORT)
    *others, last = ["the report"] * (layout.REPORT in paths) + [
        f"{count:,} file{'s' * (count > 1)} {part}" for part, count in counts.items()
    ]
    return f"{', '.join(others)} and {last}" if others else last


def outdated_notices(
    outdated: Iterable[Path], remade: Collection[str], is_planned: bool = False
) -> list[str]:
    """`remade` are the files that the run asks for."""
    if not (moved := list(outdated)):
        return []
    lost = [path for path in moved if str(path) not in remade]
    verb, makes = ("would be", "would not make") if is_planned else ("are", "does not make")
    notice = f"These results no longer follow from the study, and {verb} moved to {layout.OUTDATED}/: "
    notice += f"{summed_up(moved)}."
    if lost:
        notice += f" This run {makes} {'them' if lost == moved else summed_up(lost)} again."
    if layout.REPORT in lost:
        notice += " A shorter report of what is current takes the place of the full one."
    return [notice]


def tidy(plan: Plan, remade: Collection[str] = ()) -> list[str]:
    """Keeps people's edits, and moves what is outdated under results/outdated/. Returns what to tell."""
    edits = find_edits(plan.maker)
    notices = edit_notices(edits)
    keep_edits(edits)
    outdated = find_outdated(plan)
    notices += outdated_notices(filter(Path.exists, outdated), remade)
    for maker in filter(None, (plan.maker(str(output)) for output in outdated)):
        plan.keep(maker, at_risk=True)
    for path in (path for output in outdated for path in (output, layout.record(output)) if path.exists()):
        layout.set_aside(path).parent.mkdir(parents=True, exist_ok=True)
        path.replace(layout.set_aside(path))
    remove_empty_folders(*layout.PUBLIC)
    return notices


def remove_empty_folders(*tops: Path) -> None:
    for folder in sorted((path for top in tops for path in top.rglob("*")), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
