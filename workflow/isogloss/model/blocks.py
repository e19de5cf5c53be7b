"""Names the block that each layer's state enters, for a vector that is used outside isogloss."""

from pathlib import Path
from typing import Any

import torch

from isogloss.model.architecture import empty_model
from isogloss.model.hooks import block_names, layer_fault, module_lists
from isogloss.model.loading import load_model


def _declared_depth(model: Any) -> int | None:
    return getattr(model.config.get_text_config(), "num_hidden_layers", None)


def describe_blocks(model: Any) -> dict[str, Any]:
    """Return the `blocks` entry of the `states` step's provenance record.

    `as_declared` is true if layer n here is layer n of the config, which is how llama.cpp counts.
    """
    names = block_names(model)
    indices = [int(name.rpartition(".")[2]) for name in names]
    return {
        "model_class": type(model).__name__,
        "names": list(names),
        "as_declared": indices == list(range(_declared_depth(model) or 0)),
        "fault": layer_fault(model),
    }


def recover_blocks(folder: Path, precision: str, layers: int) -> dict[str, Any]:
    """Return the same entry for stored states with this many layers, whose record predates the entry.

    The weights are loaded only if the architecture does not have exactly one list of that many blocks.
    """
    model = empty_model(folder)
    lists = [name for name, blocks in module_lists(model).items() if len(blocks) == layers]
    if len(lists) != 1 or _declared_depth(model) != layers:
        return describe_blocks(load_model(folder, precision, torch.device("cpu")))
    names = [f"{lists[0]}.{index}" for index in range(layers)]
    return {"model_class": type(model).__name__, "names": names, "as_declared": True, "fault": None}
