"""Keeps tables and figures that no longer follow from the study from passing for current."""

from pathlib import Path

from isogloss import layout
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import job
from isogloss.plan.targets import belongs
from isogloss.provenance.records import read_record


def recorded_under(*folders: Path) -> list[Path]:
    """The files that have a record. Whatever else the user keeps there is left alone."""
    records = (path for folder in folders for path in folder.rglob(f"[!.]*{layout.RECORD_SUFFIX}"))
    return sorted(path.with_name(path.name.removesuffix(layout.RECORD_SUFFIX)) for path in records)


def _is_current(plan: Plan, output: Path) -> bool:
    record = read_record(output)
    if record is None:
        return False
    maker = job(record["step"], **record["wildcards"])
    if record["settings"].get("unfinished"):  # a report of a failed run stands while all that it shows does
        shown = (each for each in record["inputs"].values() if each["origin"] == "job")
        same_models = record["settings"]["models"] == sorted(plan.study.models)
        return same_models and all(
            Path(each["path"]).exists() and plan.hashes.of(Path(each["path"])) == each["sha256"]
            for each in shown
        )
    return belongs(plan.study, maker) and not plan.reason(maker)


def _set_aside(outputs: list[Path]) -> None:
    for path in (path for output in outputs for path in (output, layout.record(output)) if path.exists()):
        layout.set_aside(path).parent.mkdir(parents=True, exist_ok=True)
        path.replace(layout.set_aside(path))


def set_aside_outdated(plan: Plan) -> None:
    """Moves them under results/outdated/."""
    _set_aside([output for output in recorded_under(*layout.PUBLIC) if not _is_current(plan, output)])
    if not _is_current(plan, layout.REPORT):
        _set_aside([layout.REPORT])
    _remove_empty_folders()


def _remove_empty_folders() -> None:
    for folder in sorted((path for top in layout.PUBLIC for path in top.rglob("*")), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
