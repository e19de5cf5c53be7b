"""Reads the unembedding, and nothing else, from a checkpoint's safetensors."""

from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors import safe_open
from transformers.core_model_loading import revert_weight_conversion

from isogloss.errors import UserError
from isogloss.model.architecture import model_class, read_config
from isogloss.model.tensors import stored_tensors

_PRECISIONS = (torch.float32, torch.float16, torch.bfloat16)


def _head_names(folder: Path) -> tuple[list[str], list[int]]:
    """The names that the head's matrix goes by, its own before those tied to it, and its shape."""
    config = read_config(folder)
    with torch.device("meta"):
        model = model_class(config).from_config(config, trust_remote_code=False)
    head = model.get_output_embeddings()
    if head is None:
        raise UserError(f"{folder} holds a model with no unembedding matrix. Give another model.")
    own = [f"{name}.weight" for name, module in model.named_modules() if module is head]
    tied = [name for name, value in model.named_parameters(remove_duplicate=False) if value is head.weight]
    # transformers renames some tensors as it loads them, and knows what their files call them.
    saved = ([name, *revert_weight_conversion(model, {name: head.weight})] for name in own + tied)
    return [name for names in saved for name in names], list(head.weight.shape)


def extract_unembedding(folder: Path, files: Iterable[str]) -> torch.Tensor:
    """γ, (rows, width), in the precision in which it is stored."""
    names, shape = _head_names(folder)
    stored = stored_tensors(folder, files)
    for name in names:
        # Checkpoints add or drop prefixes such as `transformer.`, so the last two parts name a tensor.
        ending = name.split(".")[-2:]
        matches = [
            key for key, (_, size) in stored.items() if key.split(".")[-2:] == ending and size == shape
        ]
        if name in matches or len(matches) == 1:
            key = name if name in matches else matches[0]
            with safe_open(stored[key][0], "pt") as file:
                matrix: torch.Tensor = file.get_tensor(key)
            if matrix.dtype not in _PRECISIONS:
                raise UserError(
                    f"{folder} stores {key} as {matrix.dtype}. Give float32, float16 or bfloat16."
                )
            return matrix
    raise UserError(
        f"{folder} stores no {names[0]} of shape {shape}, nor a matrix that its config ties to it. "
        "Give a checkpoint that was saved with its language-model head."
    )
