"""Keeps tables and figures that no longer follow from the study from passing for current."""

from pathlib import Path

from isogloss import layout
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import job
from isogloss.plan.targets import belongs
from isogloss.provenance.records import read_record


def published() -> list[Path]:
    """The public files that have a record. Whatever else the user keeps there is left alone."""
    records = (path for folder in layout.PUBLIC for path in folder.rglob(f"*{layout.RECORD_SUFFIX}"))
    return sorted(path.with_name(path.name.removesuffix(layout.RECORD_SUFFIX)) for path in records)


def _is_current(plan: Plan, output: Path) -> bool:
    record = read_record(output)
    if record is None or not isinstance(record.get("wildcards"), dict):
        return False
    maker = job(str(record.get("step")), **record["wildcards"])
    return belongs(plan.study, maker) and not plan.reason(maker)


def set_aside_outdated(plan: Plan) -> None:
    """Moves them under results/outdated/."""
    outdated = [output for output in published() if not _is_current(plan, output)]
    for output in outdated:
        for path in (output, layout.record(output)):
            if path.exists():
                destination = layout.OUTDATED / path.relative_to(layout.RESULTS)
                destination.parent.mkdir(parents=True, exist_ok=True)
                path.replace(destination)
    _remove_empty_folders()


def _remove_empty_folders() -> None:
    for folder in sorted((path for top in layout.PUBLIC for path in top.rglob("*")), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
