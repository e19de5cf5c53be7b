"""Copies results into the store and restores them before any job runs, so that none is lost or redone."""

from collections.abc import Iterable

from isogloss.engine.staleness import Plan
from isogloss.store import results, reuse, snapshots
from isogloss.store.job import Job
from isogloss.store.migrate import in_todays_terms, is_format_1
from isogloss.store.records import Record
from isogloss.store.restoring import restore


def keep_in_store(plan: Plan, job: Job, at_risk: bool = False) -> None:
    """Store the job's existing outputs if the store lacks them, as it does in a study of format 1.

    With `at_risk` they are about to be moved or deleted, so the stored files are also checked for damage.
    """
    if own := plan.outside_variant(job):
        keep_in_store(plan, own, at_risk)
    if job.kept and (record := plan.placed(job)):
        key = in_todays_terms(record, job)["key"]
        if not (results.has(key, record) and (not at_risk or results.find(key))):
            results.keep(key, record)


def note_snapshot(plan: Plan, job: Job, snapshot: str) -> None:
    """Attach the current snapshot to a result that was made without one, if it matches the current config."""
    if (record := plan.placed(job)) and is_format_1(record) and plan.matches_config(job):
        snapshots.note(record, snapshot)


def _hashes(record: Record) -> dict[str, str]:
    return {name: each["sha256"] for name, each in record["outputs"].items()}


def bring_back(plan: Plan, jobs: Iterable[Job], snapshot: str) -> list[Job]:
    """Restore the jobs whose results are stored, and return them. `jobs` must be in dependency order."""
    restored, lost = [], set[Job | None]()
    for job in jobs:
        key, record, current = plan.status(job)
        keep_in_store(plan, job, at_risk=not current)
        if current or not (key and record):
            continue
        # A reused study may have deleted a result since planning. Later keys depend on it, so skip those too.
        held = reuse.obtain(job, key) if lost.isdisjoint(map(plan.maker, job.needed)) else None
        if held is None or _hashes(held) != _hashes(record):
            lost.add(job)
        else:
            snapshots.note(restore(job, key, record), snapshot)
            restored.append(job)
    return restored
