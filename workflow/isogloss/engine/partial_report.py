"""Writes a report of what is current and what is not, after a run that failed or made only a part."""

import subprocess
import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.engine.launch import RUNNER, Launch
from isogloss.engine.staleness import Plan, changed_setting
from isogloss.errors import cause_in_log
from isogloss.store.anonymity import Anonymiser
from isogloss.store.hashes import content_hash
from isogloss.store.job import Job, closure
from isogloss.store.records import Record, read_record

_NO_CAUSE = "It was stopped, or did not start."
OF_THE_STUDY = ""  # in place of a model's name, for the summary and the variants


def _is_made(plan: Plan, path: str) -> bool:
    maker = plan.maker(path)
    return maker is None or plan.status(maker).current


def _failure(plan: Plan, lacking: list[str], tried: Collection[Job]) -> dict[str, str]:
    """Return the step, cause and log of a failed job behind these files. Prefer one that logged a cause."""
    behind = closure(plan.maker, lacking)
    stale = (job for job in behind if job in tried and not plan.status(job).current)
    ready = [job for job in stale if all(_is_made(plan, path) for path in job.needed)]
    if not ready:
        return {}
    causes = {job: cause_in_log(Path(job.log)) for job in ready}
    failed = min(ready, key=lambda job: not causes[job])
    cause = Anonymiser.of_jobs(behind).text(causes[failed] or _NO_CAUSE)
    return {"step": failed.step, "cause": cause, "log": failed.log}


def partial_report(plan: Plan, report: Job, tried: Collection[Job] = ()) -> Job:
    """Return the report's job with only the inputs that are current. `tried` are the jobs of a failed run."""
    made = {role: path for role, path in report.inputs.items() if _is_made(plan, path)}
    lacking: dict[str, list[str]] = {}
    for role, path in report.inputs.items():
        if role not in made and (maker := plan.maker(path)):
            owner = OF_THE_STUDY if maker.variant else maker.wildcards.get("model", OF_THE_STUDY)
            lacking.setdefault(owner, []).append(path)
    unfinished: dict[str, Any] = {
        owner: {"lacking": [path for path in paths if not Path(path).is_relative_to(layout.CACHE)]}
        | _failure(plan, paths, tried)
        for owner, paths in lacking.items()
    }
    return replace(report, inputs=made, settings=report.settings | {"unfinished": unfinished})


def still_stands(plan: Plan, report: Job, record: Record) -> bool:
    """Return whether a partial report shows only what is current, under today's settings."""
    shown = [each for each in record["inputs"].values() if each["origin"] == "job"]
    settings = record["settings"] | {"unfinished": report.settings["unfinished"]}
    return (
        record["version"] == report.version
        and not changed_setting(report, record | {"settings": settings})
        and all(
            plan.maker(each["path"])
            and _is_made(plan, each["path"])
            and content_hash(each["path"]) == each["sha256"]
            for each in shown
        )
    )


def report_what_is_current(plan: Plan, launch: Launch, tried: Collection[Job] = ()) -> None:
    """Write the partial report if one is needed. Snakemake makes none until all its inputs are there."""
    report = plan.maker(str(layout.REPORT))
    if report is None or plan.status(report).current:
        return
    partial, placed = partial_report(plan, report, tried), read_record(layout.REPORT)
    if placed and layout.REPORT.exists() and not changed_setting(partial, placed):
        return
    has_results = any(not Path(path).is_relative_to(layout.CACHE) for path in partial.inputs.values())
    has_failed = any("cause" in each for each in partial.settings["unfinished"].values())
    # If no input is missing and the report was attempted, then the report itself failed, so do not retry it.
    if has_failed or (has_results and (partial.settings["unfinished"] or report not in tried)):
        subprocess.run([sys.executable, *RUNNER], input=launch.order(partial), text=True, check=False)
