"""What a checkpoint stores, from the headers of its safetensors."""

import json
import math
import re
from collections.abc import Iterable
from pathlib import Path

from safetensors import SafetensorError, safe_open

from isogloss.errors import UserError
from isogloss.model.checkpoint import shard_of_each_tensor
from isogloss.storage.weight_files import HEADS, SUFFIX, Stored, StoredTensor, read_header, stated

COMPUTED_TYPES = ("F64", "F32", "F16", "BF16")
QUANTISED = re.compile(r"(weight|input)_(\w+_)?scale|\.(scales|qweight|qzeros|SCB|absmax|quant_\w+)\b")
ADAPTED = re.compile(r"lora_|\.(base_layer|adapters?)\.")
UNSEEN = ""  # the type of a tensor that only the index lists, since its server takes no range requests


def _unseen(path: Path, folder: Path) -> Stored:
    shards = shard_of_each_tensor(folder)
    return {name: StoredTensor(path, [], UNSEEN) for name in shards if folder / shards[name] == path}


def stored_tensors(folder: Path, files: Iterable[str]) -> Stored:
    stored: Stored = {}
    for path in (folder / name for name in files if name.endswith(SUFFIX)):
        try:
            if not stated(path):
                with safe_open(path, "numpy"):  # which checks the header against the file
                    pass
            header = read_header(path)
        except (SafetensorError, ValueError) as error:
            raise UserError(f"{path} is damaged ({error}). Copy or download the model again.") from error
        stored |= _unseen(path, folder) if header is None else header
    return stored


def require_seen(folder: Path, stored: Stored, names: Iterable[str]) -> None:
    if unseen := [name for name in names if stored[name].dtype == UNSEEN]:
        raise UserError(
            f"{stored[unseen[0]].file.name} is not in {folder}, and its server takes no range requests. "
            "Download the whole model with `hf download`, and run the study again."
        )


def looks_plain(stored: Stored) -> bool:
    """Return whether the tensors' names and types show no sign of a quantiser or an adapter."""
    return not any(
        each.dtype not in {*COMPUTED_TYPES, "I64"} or QUANTISED.search(name) or ADAPTED.search(name)
        for name, each in stored.items()
    )


def _head_shape(stored: Stored, config: Path) -> list[int]:
    """Find the unembedding's shape without transformers. Per-layer embeddings may be larger than it is."""
    try:
        whole = json.loads(config.read_bytes())
        text = whole.get("text_config") or whole
        rows, width = text.get("vocab_size"), text.get("hidden_size")
    except (ValueError, AttributeError):  # the job that reads the config says what is wrong with it
        rows = width = None
    ranked = (
        (shape[0] == rows, name.endswith(HEADS), "per_layer" not in name, shape[0], shape[1] == width, shape)
        for name, (_, shape, *_) in stored.items()
        if len(shape) == 2
    )
    return max(ranked, default=([0, 0],))[-1]


def measure_size(stored: Stored, stored_bytes: int, config: Path) -> dict[str, int]:
    """Return the sizes that resource requests need. `rows` and `width` are those of the unembedding."""
    rows, width = _head_shape(stored, config)
    parameters = sum(math.prod(each.shape) for each in stored.values())
    # Assume the same bytes per parameter as the rest.
    if any(each.dtype == UNSEEN for each in stored.values()):
        parameters = (
            parameters * stored_bytes // max(sum(each.stop - each.start for each in stored.values()), 1)
        )
    return {
        "parameters": parameters,
        "stored_bytes": stored_bytes,
        "rows": rows,
        "width": width,
    }
