"""Reads a probe or steering vector that a user brings: safetensors, `.npy` or GGUF. Nothing is unpickled."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, deserialize

from isogloss.data.files.text import MOST_BYTES
from isogloss.errors import file_error
from isogloss.geometry.arrays import Floats

_SAVE_IT = "Save the one vector as .safetensors, .npy or .gguf."
_FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2"}


def _safetensors(path: Path) -> dict[str, NDArray[Any]]:
    found = {}
    for name, tensor in deserialize(path.read_bytes()):
        if tensor["dtype"] == "BF16":  # NumPy lacks the type, which is the upper half of a float32
            values = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
            found[name] = values.reshape(tensor["shape"])
        elif tensor["dtype"] in _FLOATS:
            found[name] = np.frombuffer(tensor["data"], _FLOATS[tensor["dtype"]]).reshape(tensor["shape"])
    return found


def _gguf(path: Path, layer: int) -> dict[str, NDArray[Any]]:
    """Read a GGUF vector. llama.cpp adds `direction.N` to block N's output, which is our layer N + 1."""
    from gguf import GGUFReader, dequantize

    tensors = {each.name: dequantize(each.data, each.tensor_type) for each in GGUFReader(path).tensors}
    layers = {
        int(match[1]) + 1: name for name in tensors if (match := re.fullmatch(r"direction\.(\d+)", name))
    }
    if layers and layer not in layers:
        held = f"layer {min(layers)}" if len(layers) == 1 else f"layers {min(layers)} to {max(layers)}"
        raise file_error(path, None, f"it has {held} (`direction.N` is layer N + 1). Set `layer` to fit.")
    return {layers[layer]: tensors[layers[layer]]} if layers else tensors


def _tensors(path: Path, layer: int) -> dict[str, NDArray[Any]]:
    if path.stat().st_size > MOST_BYTES:
        raise file_error(path, None, f"it is far larger than a vector. {_SAVE_IT}")
    try:
        match path.suffix.lower():
            case ".safetensors":
                return _safetensors(path)
            case ".gguf":
                return _gguf(path, layer)
            case ".npy":
                return {path.name: np.asarray(np.load(path, allow_pickle=False), np.float64)}
    except (SafetensorError, ValueError, TypeError, IndexError, KeyError, EOFError, NotImplementedError):
        raise file_error(path, None, f"it is damaged, or holds more than numbers. {_SAVE_IT}") from None
    raise file_error(path, None, f"this format is not read, since opening a pickle can run code. {_SAVE_IT}")


def read_direction(path: Path, layer: int) -> tuple[Floats, list[str]]:
    """Return the vector, and notes on how it was read.

    It is the file's one tensor of more than two numbers, or else the one that is named `direction`. A
    classifier of two classes has a row for each, and its direction is their difference.
    """
    tensors = {name: values.squeeze() for name, values in _tensors(path, layer).items()}
    large = ["direction"] if "direction" in tensors else [name for name in tensors if tensors[name].size > 2]
    if len(large) != 1:
        held = f"several tensors ({', '.join(sorted(large)[:5])})" if large else "no vector of real numbers"
        raise file_error(path, None, f"it has {held}. {_SAVE_IT}")
    vector, notes = tensors[large[0]].astype(np.float64), []
    if vector.ndim == 2 and len(vector) == 2:
        vector = vector[1] - vector[0]
        notes.append("it has two rows, so the direction is the second minus the first.")
    if vector.ndim != 1:
        raise file_error(path, None, f"it has the shape {vector.shape}, which is no vector. {_SAVE_IT}")
    if not (np.isfinite(vector).all() and vector.any()):
        raise file_error(path, None, "its vector is all zero, or holds a NaN or an infinity. Make it again.")
    if any("bias" in name or "intercept" in name for name in tensors):
        notes.append(
            "its bias is not read. For a probe that fires above zero, set `threshold` to minus the bias."
        )
    return vector, notes
