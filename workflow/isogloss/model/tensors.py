"""What a checkpoint stores, from the headers of its safetensors."""

import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open

from isogloss.errors import UserError

COMPUTED_TYPES = ("F64", "F32", "F16", "BF16")
QUANTISED = re.compile(r"(weight|input)_(\w+_)?scale|\.(scales|qweight|qzeros|SCB|absmax|quant_\w+)\b")
ADAPTED = re.compile(r"lora_|\.(base_layer|adapters?)\.")
_HEADS = ("lm_head.weight", "embed_out.weight", "decoder.weight")


class StoredTensor(NamedTuple):
    file: Path
    shape: list[int]
    dtype: str  # as safetensors names it


Stored = dict[str, StoredTensor]


def stored_tensors(folder: Path, files: Iterable[str]) -> Stored:
    stored: Stored = {}
    for path in (folder / name for name in files if name.endswith(".safetensors")):
        try:
            with safe_open(path, "numpy") as file:
                names = file.keys()
                slices = ((name, file.get_slice(name)) for name in names)
                stored |= {
                    name: StoredTensor(path, each.get_shape(), each.get_dtype()) for name, each in slices
                }
        except SafetensorError as error:
            raise UserError(f"{path} is damaged ({error}). Copy or download the model again.") from error
    return stored


def looks_plain(stored: Stored) -> bool:
    """Whether names and types show no sign of a quantiser or an adapter."""
    return not any(
        each.dtype not in {*COMPUTED_TYPES, "I64"} or QUANTISED.search(name) or ADAPTED.search(name)
        for name, each in stored.items()
    )


def _head_shape(stored: Stored, config: Path) -> list[int]:
    """Without transformers. Other tables, as of embeddings for each layer, may be longer or wider."""
    try:
        whole = json.loads(config.read_bytes())
        text = whole.get("text_config") or whole
        rows, width = text.get("vocab_size"), text.get("hidden_size")
    except (ValueError, AttributeError):  # the job that reads the config says what is wrong with it
        rows = width = None
    ranked = (
        (shape[0] == rows, name.endswith(_HEADS), "per_layer" not in name, shape[0], shape[1] == width, shape)
        for name, (_, shape, _) in stored.items()
        if len(shape) == 2
    )
    return max(ranked, default=([0, 0],))[-1]


def measure_size(stored: Stored, stored_bytes: int, config: Path) -> dict[str, int]:
    """For resource requests. `rows` and `width` are the unembedding's."""
    rows, width = _head_shape(stored, config)
    return {
        "parameters": sum(math.prod(each.shape) for each in stored.values()),
        "stored_bytes": stored_bytes,
        "rows": rows,
        "width": width,
    }
