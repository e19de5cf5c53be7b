"""An audit of the study in the working folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.audit.currency import compare_with_today, mark_outdated, todays_study
from isogloss.audit.graph import FAULTS, MODEL, RESULT, File, Graph
from isogloss.audit.integrity import apply_export_note, check_hashes
from isogloss.audit.tracing import everything, trace
from isogloss.plan.targets import target_jobs
from isogloss.study import Study

_JSON_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Audit:
    graph: Graph
    roots: list[File]
    limits: list[str]  # what could not be compared with today's config

    def having(self, *states: str) -> list[File]:
        return [file for file in self.graph.files.values() if file.state in states]

    @property
    def passed(self) -> bool:
        return not self.having(*FAULTS)

    def as_json(self) -> dict[str, Any]:
        places = {file: place for place, file in enumerate(self.graph.files.values())}
        jobs = {run: place for place, run in enumerate(self.graph.runs.values())}
        return {
            "format_version": _JSON_FORMAT_VERSION,
            "passed": self.passed,
            "not_compared": self.limits,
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


def _absent_results(study: Study, graph: Graph) -> list[Path]:
    known = {file.name for file in graph.files.values()}
    wanted = (path for each in target_jobs(study, "all") for path in each.outputs.values())
    return [path for path in wanted if str(path) not in known and not layout.set_aside(path).exists()]


def audit(paths: Sequence[Path] = (), quick: bool = False) -> Audit:
    """Of these absolute paths, or of all results. A `quick` one hashes them and the word lists alone."""
    graph, study = Graph(), todays_study()
    roots = list(dict.fromkeys([trace(graph, study, path) for path in paths] or everything(graph, study)))
    differences, unknown = compare_with_today(graph, study) if study else ({}, [])
    files = list(graph.files.values())
    apply_export_note(files)
    check_hashes(
        graph, (file for file in files if not quick or file in roots or file.kind not in (RESULT, MODEL))
    )
    mark_outdated(graph, differences)
    limits = [] if study else [f"whether the results are current: {layout.CONFIG} is absent or not valid"]
    if unknown:
        steps = ", ".join(dict.fromkeys(run.step for run in unknown))
        limits.append(f"whether {steps} would be the same today: files that the config names are absent")
    if study and not paths and (absent := _absent_results(study, graph)):
        more = f" and {len(absent) - 1} more" if absent[1:] else ""
        limits.append(f"{absent[0]}{more}, which the config asks for: never made, or deleted with the record")
    return Audit(graph, roots, limits)
