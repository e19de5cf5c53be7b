"""Finds the results that an audit starts from: a named one, the original of a copy, or all of them."""

import re
from collections.abc import Iterator
from pathlib import Path

from isogloss import layout
from isogloss.audit.currency import NOT_IN_STUDY
from isogloss.audit.exported_monitors import trace_monitor
from isogloss.audit.exported_vectors import trace_vector
from isogloss.audit.graph import ALTERED, OUTDATED, RESULT, UNCHECKED, File, Graph
from isogloss.engine.dag import Jobs
from isogloss.engine.outdated import recorded_under
from isogloss.errors import UserError
from isogloss.storage.monitors import read_exported_monitor
from isogloss.storage.vectors import read_vector
from isogloss.store.hashes import sha256
from isogloss.store.records import FIGURE_MARK, kept_outputs, read_record

_KEY = re.compile(re.escape(FIGURE_MARK.encode()) + rb"([0-9a-f]{64})")


def _original(graph: Graph, copy: Path) -> File:
    """Find the result that a file is a copy of: by its hash, or else by the key in its metadata."""
    places = [*recorded_under(*layout.PUBLIC), layout.REPORT, *recorded_under(layout.OUTDATED)]
    outputs = [
        (record, name, each)
        for record in (*filter(None, map(read_record, places)), *graph.history)
        for name, each in record["outputs"].items()
    ]
    content, checksum = copy.read_bytes(), sha256(copy)
    for _, _, output in outputs:
        if output["sha256"] == checksum:
            return graph.result(output["path"], checksum)
    key, kind = _KEY.search(content), {b"%PDF": "pdf", b"\x89PNG": "png"}.get(content[:4], "svg")
    for record, name, output in outputs:
        if key and record["key"] == key[1].decode() and name == kind:
            graph.files[str(copy), None] = File(
                str(copy), copy, RESULT, None, None, ALTERED, f"an edited copy of {output['path']}"
            )
            return graph.result(output["path"], output["sha256"])
    origin = (
        "isogloss drew it, but in another study, or in a version that did not keep old records"
        if key
        else "It is not a copy of a result here"
    )
    raise UserError(
        f"No record in {Path.cwd()} matches {copy}. {origin}. Give the study that made it with -d."
    )


def trace(graph: Graph, jobs: Jobs | None, given: Path) -> list[File]:
    """Return the result that an absolute path refers to or, for an exported file, it and its sources."""
    path = given.with_name(given.name.removesuffix(layout.RECORD_SUFFIX))
    for results in (Path.cwd() / layout.RESULTS, layout.RESULTS.resolve()):  # it may be a link
        if path.is_relative_to(results):
            name = layout.RESULTS / path.relative_to(results)
            if name.is_relative_to(layout.OUTDATED):
                record, name = read_record(name), layout.RESULTS / name.relative_to(layout.OUTDATED)
                hashes = (
                    {each["path"]: each["sha256"] for each in record["outputs"].values()} if record else {}
                )
                if str(name) in hashes:
                    return [graph.result(str(name), hashes[str(name)])]
            elif layout.record(name).exists() or (name.exists() and jobs and jobs.maker(str(name))):
                return [graph.result(str(name))]
    if not path.is_file():
        raise UserError(f"There is no file {given}. Give a result, or a copy of a figure.")
    if monitor := read_exported_monitor(path):
        return trace_monitor(graph, path, monitor)
    return trace_vector(graph, path, vector) if (vector := read_vector(path)) else [_original(graph, path)]


def everything(graph: Graph, jobs: Jobs | None) -> Iterator[File]:
    """Yield every result of the study, for an audit that names no file."""
    recorded = [path for path in recorded_under(layout.RESULTS) if not path.is_relative_to(layout.OUTDATED)]
    if not recorded:
        raise UserError(f"{Path.cwd()} has no results to audit. Give a study with -d, or run this one.")
    for path in recorded:
        record = read_record(path)
        if record and jobs and path.is_relative_to(layout.CACHE) and not jobs.maker(str(path)):
            # This is kept in case its language is added again, so its word list is allowed to be gone.
            graph.result(str(path), follow=False).note = NOT_IN_STUDY
            continue
        yield graph.result(str(path))
        for sibling in kept_outputs(record) if record else ():
            # A table may have been set aside, while an intermediate of its job stays.
            if not path.is_relative_to(layout.CACHE) or Path(sibling["path"]).is_relative_to(layout.CACHE):
                yield graph.result(sibling["path"])
    known = {*recorded, *map(layout.record, recorded)}
    public = (path for folder in layout.PUBLIC for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    for path in (path for path in (*public, *layout.RESULTS.glob(layout.REPORT.name)) if path not in known):
        if jobs and jobs.maker(str(path)):
            yield graph.result(str(path))
        else:
            graph.files[str(path), None] = File(
                str(path), path, RESULT, None, None, UNCHECKED, "it has no record"
            )
    for path in recorded_under(layout.OUTDATED):
        graph.files[str(path), None] = File(str(path), path, RESULT, None, None, OUTDATED, "it was set aside")
