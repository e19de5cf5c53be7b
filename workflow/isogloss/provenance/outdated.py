"""Keeps tables and figures that no longer follow from the study from passing for current."""

from pathlib import Path

from isogloss import layout
from isogloss.provenance.hashes import content_hash
from isogloss.provenance.plan import Plan
from isogloss.provenance.records import read_record


def recorded_under(*folders: Path) -> list[Path]:
    """The files that have a record. Whatever else the user keeps there is left alone."""
    records = (path for folder in folders for path in folder.rglob(f"[!.]*{layout.RECORD_SUFFIX}"))
    return sorted(path.with_name(path.name.removesuffix(layout.RECORD_SUFFIX)) for path in records)


def _is_current(plan: Plan, output: Path) -> bool:
    record, maker = read_record(output), plan.maker(str(output))
    if record is None or maker is None:
        return False
    if record["settings"].get("unfinished"):  # a report of a failed run stands while all that it shows does
        shown = (each for each in record["inputs"].values() if each["origin"] == "job")
        same_models = record["settings"]["models"] == maker.settings["models"]
        return same_models and all(content_hash(each["path"]) == each["sha256"] for each in shown)
    return plan.status(maker).current


def _set_aside(plan: Plan, outputs: list[Path]) -> None:
    for maker in filter(None, (plan.maker(str(output)) for output in outputs)):
        plan.keep(maker, at_risk=True)
    for path in (path for output in outputs for path in (output, layout.record(output)) if path.exists()):
        layout.set_aside(path).parent.mkdir(parents=True, exist_ok=True)
        path.replace(layout.set_aside(path))


def set_aside_outdated(plan: Plan) -> None:
    """Moves them under results/outdated/."""
    _set_aside(plan, [output for output in recorded_under(*layout.PUBLIC) if not _is_current(plan, output)])
    if not _is_current(plan, layout.REPORT):
        _set_aside(plan, [layout.REPORT])
    remove_empty_folders(*layout.PUBLIC)


def remove_empty_folders(*tops: Path) -> None:
    for folder in sorted((path for top in tops for path in top.rglob("*")), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
