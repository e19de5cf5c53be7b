"""Traces a vector that `export-vector` wrote to the results that it was taken from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from isogloss import layout
from isogloss.audit.graph import ALTERED, RESULT, UNCHECKED, File, Graph
from isogloss.errors import UserError
from isogloss.storage.layers import read_layer_vectors
from isogloss.storage.vectors import Vector
from isogloss.store.hashes import content_hash
from isogloss.store.lineage import model_labels
from isogloss.store.migrate import names_in_vectors
from isogloss.store.records import recorded_hash


def _is_from(vector: Vector, away: File, toward: File) -> bool:
    differences = read_layer_vectors(away.path, toward.path)
    if differences is None or vector.layer not in range(len(differences)):
        return False
    return np.array_equal(vector.values, (vector.alpha * differences[vector.layer]).astype(np.float32))


def names_rightly(graph: Graph, about: Mapping[str, Any], source: File, **wildcards: str | None) -> bool:
    """Return whether a record of `source` has these wildcards and the model that `about` names.

    Any record will do, because the model may have been moved or renamed since the export.
    """
    records = (source.maker.record, *graph.history) if source.maker else ()
    return any(
        wildcards.items() <= record["wildcards"].items()
        and model_labels(label, model).items() <= about.items()
        for record in records
        if recorded_hash(record, source.name) == source.sha256
        for name, model in record["models"].items()
        for label in names_in_vectors(name, model)
    )


def trace_vector(graph: Graph, path: Path, vector: Vector) -> list[File]:
    """Check the vector by computing it again. Return its file and the two languages' hidden-state files."""
    ends = vector.source, vector.target
    named = [vector.means.get(code, ["", ""]) for code in ends]
    means = [
        graph.result(name, checksum) for name, checksum in named if Path(name).is_relative_to(layout.CACHE)
    ]
    if len(means) < len(ends) or not all(each.maker for each in means):
        raise UserError(f"No record in {Path.cwd()} matches {path}. Give the study that made it with -d.")
    note = f"It is {vector.alpha:g} × the difference of these two files' means at layer {vector.layer}:"
    file = graph.files[str(path), None] = File(str(path), path, RESULT, note=note)
    if not all(
        names_rightly(graph, vector.about, each, language=code)
        for each, code in zip(means, ends, strict=True)
    ):
        file.mark(ALTERED, "its metadata names another model or language than its records do")
    elif any(content_hash(each.path) != each.sha256 for each in means):
        file.mark(UNCHECKED, "the states that it was taken from are no longer here")
    elif not _is_from(vector, *means):
        file.mark(ALTERED, "it is not the difference of means that its metadata names")
    return [file, *means]
