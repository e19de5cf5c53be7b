"""After a failed run: which models are unfinished and why, and a report of what the others have."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from isogloss.errors import cause_in_log
from isogloss.provenance.job import Job, closure
from isogloss.provenance.launch import RUNNER, Launch
from isogloss.provenance.plan import Plan

_NO_CAUSE = "It was stopped, or did not start."


def _is_made(plan: Plan, path: str) -> bool:
    maker = plan.maker(path)
    return maker is None or plan.status(maker).current


def _why(plan: Plan, lacking: list[str]) -> dict[str, str]:
    """Among the jobs that had all their inputs, the first whose log gives a cause."""
    stale = (job for job in closure(plan.maker, lacking) if not plan.status(job).current)
    ready = [job for job in stale if all(_is_made(plan, path) for path in job.needed)]
    causes = {job: cause_in_log(Path(job.log)) for job in ready}
    failed = min(ready, key=lambda job: not causes[job])
    return {"step": failed.step, "cause": causes[failed] or _NO_CAUSE, "log": failed.log}


def report_failure(plan: Plan, report: Job, launch: Launch) -> None:
    """Does nothing where no model lacks anything, and so the report itself or the summary failed."""
    made = {role: path for role, path in report.inputs.items() if _is_made(plan, path)}
    lacking: dict[str, list[str]] = {}
    for role, path in report.inputs.items():
        if role not in made and (maker := plan.maker(path)) and "model" in maker.wildcards:
            lacking.setdefault(maker.wildcards["model"], []).append(path)
    if lacking:
        unfinished = {model: _why(plan, paths) for model, paths in lacking.items()}
        partial = replace(report, inputs=made, settings=report.settings | {"unfinished": unfinished})
        subprocess.run([sys.executable, *RUNNER], input=launch.order(partial), text=True, check=False)
