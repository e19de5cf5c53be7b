"""Traces a monitor that `export-monitor` wrote to the results that it was taken from."""

from pathlib import Path

import numpy as np

from isogloss import layout
from isogloss.analyses.monitors.exporting import SOURCES, gather_monitor
from isogloss.audit.exported_vectors import names_rightly
from isogloss.audit.graph import ALTERED, RESULT, UNCHECKED, File, Graph
from isogloss.errors import UserError
from isogloss.storage.monitors import ExportedMonitor
from isogloss.store import results
from isogloss.store.hashes import content_hash


def _contents(file: File) -> Path | None:
    """Return a path that has this file's recorded contents: its own, or the store's after a later run."""
    places = (file.path, results.FILES / str(file.sha256))
    return next((path for path in places if content_hash(path) == file.sha256), None)


def _is_from(monitor: ExportedMonitor, files: dict[str, Path]) -> bool:
    try:
        again = gather_monitor(files, monitor.about.get("monitor", ""), monitor.about.get("label"))
    except UserError:
        return False
    is_same = all(monitor.about.get(key) == value for key, value in again.about.items())
    return is_same and np.array_equal(monitor.direction, again.direction)


def trace_monitor(graph: Graph, path: Path, monitor: ExportedMonitor) -> list[File]:
    """Check the monitor by rebuilding it. Return its file, the fitted probes and the table of thresholds."""
    named = monitor.about["sources"]
    try:
        inside = [role for role in SOURCES if Path(named[role][0]).is_relative_to(layout.RESULTS)]
        sources = {role: graph.result(named[role][0], str(named[role][1])) for role in inside}
    except (KeyError, IndexError, TypeError):
        sources = {}
    if len(sources) < len(SOURCES) or not all(each.maker for each in sources.values()):
        raise UserError(f"No record in {Path.cwd()} matches {path}. Give the study that made it with -d.")
    note = "Its direction is from the first of these files, and its languages' thresholds from the second:"
    file = graph.files[str(path), None] = File(str(path), path, RESULT, note=note)
    found = {role: place for role, each in sources.items() if (place := _contents(each))}
    if not names_rightly(graph, monitor.about, sources["probes"], monitor=monitor.about.get("monitor")):
        file.mark(ALTERED, "its metadata names another model or monitor than its records do")
    elif len(found) < len(sources):
        file.mark(UNCHECKED, "the fit that it was taken from is no longer here")
    elif not _is_from(monitor, found):
        file.mark(ALTERED, "its direction, thresholds or pooling are not those that the study found")
    return [file, *sources.values()]
