"""Runs an audit of the study in the working folder, and holds what it found."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.audit.currency import Currency, changes_since, compare_with_today, mark_outdated, todays_jobs
from isogloss.audit.graph import FAULTS, OK, RESULT, File, Graph, behind
from isogloss.audit.integrity import apply_export_note, check_hashes
from isogloss.audit.tracing import everything, trace
from isogloss.engine.dag import Jobs
from isogloss.engine.staleness import edit_notice

_JSON_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Audit:
    graph: Graph
    roots: list[File]
    limits: list[str]  # what could not be compared with today's config
    edited: list[str]  # rules whose code was edited since they ran
    changes: dict[File, list[str]]  # for each named result, the settings and data that now differ

    def having(self, *states: str) -> list[File]:
        return [file for file in self.graph.files.values() if file.state in states]

    @property
    def passed(self) -> bool:
        return not self.having(*FAULTS)

    @property
    def edit_notices(self) -> list[str]:
        return [edit_notice(self.edited)] if self.edited else []

    def as_json(self) -> dict[str, Any]:
        places = {file: place for place, file in enumerate(self.graph.files.values())}
        jobs = {run: place for place, run in enumerate(self.graph.runs.values())}
        return {
            "format_version": _JSON_FORMAT_VERSION,
            "passed": self.passed,
            "not_compared": self.limits,
            "edited": self.edited,
            "changes": {file.name: changes for file, changes in self.changes.items()},
            "roots": [places[file] for file in self.roots],
            "files": [
                {
                    "path": file.name,
                    "kind": file.kind,
                    "sha256": file.sha256,
                    "state": file.state,
                    "note": file.note,
                }
                | {"job": jobs[file.maker] if file.maker else None}
                for file in places
            ],
            "jobs": [
                {"inputs": {role: places[file] for role, file in run.inputs.items()}, "record": run.record}
                for run in jobs
            ],
        }


def _absent_results(jobs: Jobs, graph: Graph) -> list[str]:
    known = {file.name for file in graph.files.values()}
    return [
        name
        for name in jobs.targets["all"]
        if name not in known and not layout.set_aside(Path(name)).exists()
    ]


def audit(paths: Sequence[Path] = (), quick: bool = False, jobs: Jobs | None = None) -> Audit:
    """Audit the results at these absolute paths, or all results.

    A `quick` audit finds the same results out of date. But it does not look for damage to intermediates, and
    it trusts the remembered hashes of weights.
    """
    graph, jobs = Graph(), jobs or todays_jobs()
    traced = [root for path in paths for root in trace(graph, jobs, path)]
    roots = list(dict.fromkeys(traced or everything(graph, jobs)))
    today = compare_with_today(graph, jobs) if jobs else Currency()
    files = list(graph.files.values())
    apply_export_note(files)
    check_hashes(
        graph,
        (file for file in files if not quick or file in roots or file.kind != RESULT),
        set(behind(roots, in_place=True)),
        afresh=not quick,
    )
    mark_outdated(graph, today.differences)
    limits = [] if jobs else [f"whether the results are current: {layout.CONFIG} is absent or not valid"]
    if today.unknown:
        steps = ", ".join(dict.fromkeys(run.step for run in today.unknown))
        limits.append(f"whether {steps} would be the same today: files that the config names are absent")
    if jobs and not paths and (absent := _absent_results(jobs, graph)):
        more = f" and {len(absent) - 1} more" if absent[1:] else ""
        limits.append(f"{absent[0]}{more}, which the config asks for: never made, or deleted with the record")
    asked = [root for root in roots if root.state != OK] if paths and not quick else []
    changes = {root: changes_since(root.maker, jobs.study) for root in asked if root.maker and jobs}
    return Audit(graph, roots, limits, sorted(today.edited), changes)
