"""After a failed run: which models are unfinished and why, and what a report can still show."""

from dataclasses import replace
from pathlib import Path

from isogloss import layout
from isogloss.errors import cause_in_log
from isogloss.plan.freshness import Plan
from isogloss.plan.jobs import Job, Recipe, job
from isogloss.plan.targets import wildcards_of

_NO_CAUSE = "It was stopped, or did not start."


def _log(stopped: Job) -> Path:
    return Path(layout.log(stopped.step, wildcards_of(stopped.step)).format(**stopped.wildcards))


def _why(plan: Plan, lacking: list[Job]) -> dict[str, str]:
    """Among the jobs that had all their inputs, the first whose log gives a cause."""
    stale = (each for each in plan.closure(lacking) if plan.reason(each))
    ready = [
        each
        for each in stale
        if not any(plan.reason(maker) for maker, _ in plan.recipe(each).upstream.values())
    ]
    causes = {each: cause_in_log(_log(each)) for each in ready}
    failed = min(ready, key=lambda each: not causes[each])
    return {"step": failed.step, "cause": causes[failed] or _NO_CAUSE, "log": str(_log(failed))}


def partial_report(plan: Plan) -> Recipe | None:
    """None where no model lacks anything, and so the report itself or the summary failed."""
    whole = plan.recipe(job("report"))
    lacking: dict[str, list[Job]] = {}
    for maker, _ in whole.upstream.values():
        if plan.reason(maker) and "model" in maker.wildcards:
            lacking.setdefault(maker.wildcards["model"], []).append(maker)
    current = {role: needed for role, needed in whole.upstream.items() if not plan.reason(needed.job)}
    unfinished = {model: _why(plan, jobs) for model, jobs in lacking.items()}
    return (
        replace(whole, upstream=current, settings={**whole.settings, "unfinished": unfinished})
        if lacking
        else None
    )
