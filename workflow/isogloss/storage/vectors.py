"""A steering vector in a file for other tools: safetensors, or a llama.cpp control vector."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats
from isogloss.storage.drafts import drafting

SAFETENSORS, GGUF = SUFFIXES = (".safetensors", ".gguf")
FIRST_GGUF_LAYER = 2  # llama.cpp adds `direction.N` to what leaves its layer N, and has no `direction.0`
_FORMAT_VERSION = 1
_TENSOR, _PREFIX = "vector", "isogloss."
_VERSION = "vector_format_version"


@dataclass(frozen=True)
class Vector:
    values: Floats  # (width,), already multiplied by α
    layer: int
    alpha: float
    source: str
    target: str
    means: dict[str, list[str]]  # for each language, the path and SHA-256 of its states by layer
    about: dict[str, str]  # the model, its revision and other metadata

    def _metadata(self) -> dict[str, str]:
        own = {
            _VERSION: _FORMAT_VERSION,
            "layer": self.layer,
            "alpha": self.alpha,
            "means": json.dumps(self.means),
        }
        own |= {"source": self.source, "target": self.target}
        return self.about | {name: str(value) for name, value in own.items()}

    def write(self, path: Path, architecture: str) -> None:
        values = np.ascontiguousarray(self.values, dtype=np.float32)
        with drafting(path) as draft:
            if path.suffix.lower() == SAFETENSORS:
                draft.write_bytes(save({_TENSOR: values}, self._metadata()))
                return
            from gguf import GGUFWriter

            writer = GGUFWriter(draft, "controlvector")
            writer.add_string("controlvector.model_hint", architecture)
            writer.add_int32("controlvector.layer_count", 1)
            for name, value in self._metadata().items():
                writer.add_string(_PREFIX + name, value)
            writer.add_tensor(f"direction.{self.layer - 1}", values)
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()
            writer.close()


def _contents(path: Path) -> tuple[dict[str, str], dict[str, Floats]]:
    """Return a file's metadata and tensors. Tensors are loaded only from our own files, not a whole model."""
    with path.open("rb") as file:
        is_gguf = file.read(4) == b"GGUF"
    if is_gguf:
        from gguf import GGUFReader

        reader = GGUFReader(path)
        own = (field for name, field in reader.fields.items() if name.startswith(_PREFIX))
        metadata = {field.name.removeprefix(_PREFIX): field.contents() for field in own}
        return metadata, {each.name: each.data for each in reader.tensors}
    with safe_open(path, "numpy") as opened:
        metadata = opened.metadata() or {}
        return metadata, {name: opened.get_tensor(name) for name in opened.keys() if _VERSION in metadata}  # noqa: SIM118


def read_vector(path: Path) -> Vector | None:
    """Read a file that `Vector.write` wrote, or return None.

    `values` is empty if its tensors were renamed.
    """
    try:
        metadata, tensors = _contents(path)
        version, layer, alpha = (
            int(metadata.pop(_VERSION)),
            int(metadata.pop("layer")),
            float(metadata.pop("alpha")),
        )
        ends, means = (metadata.pop("source"), metadata.pop("target")), json.loads(metadata.pop("means"))
    except (SafetensorError, ValueError, KeyError, IndexError):
        return None
    if version > _FORMAT_VERSION:
        raise UserError(f"{path} was written by a newer isogloss (format {version}). Upgrade isogloss.")
    is_whole = list(tensors) in ([_TENSOR], [f"direction.{layer - 1}"])
    return Vector(
        next(iter(tensors.values())) if is_whole else np.empty(0), layer, alpha, *ends, means, metadata
    )
