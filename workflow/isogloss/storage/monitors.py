"""The files of a monitor: the fitted probes for all its labels, and the export of one probe."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats
from isogloss.storage.arrays import read_arrays, write_arrays
from isogloss.storage.drafts import drafting

_FORMAT_VERSION, _VERSION = 1, "monitor_format_version"
_ARRAYS = ("direction", "at_layer0", "permuted")
_AS_JSON = (
    *("layer", "threshold", "thresholds", "corrected", "failing"),
    *("start_ids", "end_ids", "most_tokens", "sources"),
)


class Probe(NamedTuple):
    """One label's direction, threshold and controls. A sentence is flagged if it scores above `threshold`."""

    label: str
    layer: int
    estimator: str
    threshold: float
    direction: Floats  # (width,), float32
    at_layer0: Floats  # the same fit on the input embeddings
    permuted: Floats  # (draws, width), fitted to shuffled labels


def write_probes(path: Path, probes: Sequence[Probe], reading: dict[str, Any]) -> None:
    """Write the probes. `reading` has the `pooling`, `start_ids`, `end_ids` and `most_tokens` for texts."""
    described = {"probes": [each[: -len(_ARRAYS)] for each in probes], "reading": reading}
    arrays = {name: np.array([getattr(each, name) for each in probes], np.float32) for name in _ARRAYS}
    write_arrays(path, json=np.frombuffer(json.dumps(described).encode(), np.uint8), **arrays)


def read_probes(path: Path) -> tuple[dict[str, Probe], dict[str, Any]]:
    """Return the probes by label, and their `reading`."""
    stored = read_arrays(path)
    described = json.loads(stored["json"].tobytes())
    rows = zip(described["probes"], *(stored[name] for name in _ARRAYS), strict=True)
    return {head[0]: Probe(*head, *arrays) for head, *arrays in rows}, described["reading"]


@dataclass(frozen=True)
class ExportedMonitor:
    direction: Floats
    about: dict[str, Any]  # the file's metadata; other values than text are stored as JSON

    def write(self, path: Path) -> None:
        metadata = {key: json.dumps(each) if key in _AS_JSON else each for key, each in self.about.items()}
        with drafting(path) as draft:
            draft.write_bytes(
                save({"direction": self.direction}, metadata | {_VERSION: str(_FORMAT_VERSION)})
            )


def read_exported_monitor(path: Path) -> ExportedMonitor | None:
    """Return None for any file that `ExportedMonitor.write` did not write."""
    try:
        with safe_open(path, "numpy") as file:
            about: dict[str, Any] = file.metadata() or {}
            if (version := int(about.pop(_VERSION))) > _FORMAT_VERSION:
                raise UserError(
                    f"{path} was written by a newer isogloss (format {version}). Upgrade isogloss."
                )
            about |= {key: json.loads(about[key]) for key in _AS_JSON}
            return ExportedMonitor(file.get_tensor("direction"), about)
    except (SafetensorError, ValueError, KeyError, TypeError):
        return None
