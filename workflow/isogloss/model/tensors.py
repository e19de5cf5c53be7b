"""What a checkpoint stores, from the headers of its safetensors."""

import math
from collections.abc import Iterable
from pathlib import Path

from safetensors import SafetensorError, safe_open

from isogloss.errors import UserError

Stored = dict[str, tuple[Path, list[int]]]  # name -> file and shape


def stored_tensors(folder: Path, files: Iterable[str]) -> Stored:
    stored: Stored = {}
    for path in (folder / name for name in files if name.endswith(".safetensors")):
        try:
            with safe_open(path, "numpy") as file:
                names = file.keys()
                stored |= {name: (path, file.get_slice(name).get_shape()) for name in names}
        except SafetensorError as error:
            raise UserError(f"{path} is damaged ({error}). Copy or download the model again.") from error
    return stored


def measure_size(stored: Stored, stored_bytes: int) -> dict[str, int]:
    """For resource requests. The matrix with the most rows has the shape of the unembedding."""
    shapes = [shape for _, shape in stored.values()]
    rows, width = max((shape for shape in shapes if len(shape) == 2), default=[0, 0])
    return {
        "parameters": sum(map(math.prod, shapes)),
        "stored_bytes": stored_bytes,
        "rows": rows,
        "width": width,
    }
