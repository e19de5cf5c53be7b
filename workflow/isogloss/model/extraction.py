"""Reads the unembedding, and nothing else, from a checkpoint's safetensors."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from transformers.core_model_loading import revert_weight_conversion

from isogloss.errors import UserError
from isogloss.model.architecture import empty_model
from isogloss.model.tensors import require_seen, stored_tensors
from isogloss.model.unembedding import as_tensor
from isogloss.storage.arrays import map_place
from isogloss.storage.stand_ins import Place
from isogloss.storage.weight_files import Stored, held_at

_PRECISIONS = ("F32", "F16", "BF16")


def _stored_as(folder: Path, stored: Stored, model: Any, module: Any) -> str:
    """Return the name under which the checkpoint stores a module's matrix, or a matrix tied to it."""
    own = [f"{name}.weight" for name, each in model.named_modules() if each is module]
    tied = [name for name, value in model.named_parameters(remove_duplicate=False) if value is module.weight]
    # transformers renames some tensors on loading, and can reverse that to give their stored names.
    saved = ([name, *revert_weight_conversion(model, {name: module.weight})] for name in own + tied)
    shape, misshapen = list(module.weight.shape), ""
    for name in (name for names in saved for name in names):
        # Checkpoints add or drop prefixes such as `transformer.`, so the last two parts name a tensor.
        namesakes = [key for key in stored if key.split(".")[-2:] == name.split(".")[-2:]]
        require_seen(folder, stored, [name] if name in stored else namesakes)
        matches = [key for key in namesakes if stored[key].shape == shape]
        if name in matches or len(matches) == 1:
            return name if name in matches else matches[0]
        if name in namesakes:
            misshapen = f"It has {name} as {stored[name].dtype} {stored[name].shape}. "
    raise UserError(
        f"{folder} stores no {own[0]} of shape {shape}, nor a matrix that its config ties to it. {misshapen}"
        "Give an unquantised checkpoint that was saved with its language-model head and its own config."
    )


def head_tensor(folder: Path, stored: Stored, model: Any) -> str:
    """Return the name under which the unembedding is stored. `model` may be on the meta device."""
    head = model.get_output_embeddings()
    if head is None:
        raise UserError(f"{folder} holds a model with no unembedding matrix. Give another model.")
    name = _stored_as(folder, stored, model, head)
    if stored[name].dtype not in _PRECISIONS:
        raise UserError(
            f"{folder} stores {name} as {stored[name].dtype}. "
            "Give a checkpoint that is not quantised, in float32, float16 or bfloat16."
        )
    return name


def tensors_read(folder: Path, stored: Stored, model: Any, adapter: Path | None) -> list[str]:
    """Return the name of the head's tensor, and then that of the embeddings if the adapter changes either."""
    names = [head_tensor(folder, stored, model)]
    if adapter:
        from isogloss.model.adapter import touches_vocabulary

        if touches_vocabulary(model, adapter):
            names.append(_stored_as(folder, stored, model, model.get_input_embeddings()))
    return names


def _read(stored: Stored, name: str) -> torch.Tensor:
    if not (held := held_at(tensor := stored[name])):
        raise UserError(f"{name} is no longer in the Hub cache. Run the study again.")
    return as_tensor(map_place(Place(*held, tensor.dtype, tensor.shape)))


def extract_unembedding(folder: Path, files: Iterable[str], adapter: Path | None = None) -> torch.Tensor:
    """Return the unembedding γ (rows, width) as stored, or in float32 if an adapter changes it."""
    model, stored = empty_model(folder), stored_tensors(folder, files)
    matrix, *others = (_read(stored, name) for name in tensors_read(folder, stored, model, adapter))
    if not (adapter and others):
        return matrix
    from isogloss.model.adapter import merge_adapter

    # Only these two are read. The layers stay on the meta device.
    embedding, head, own = model.get_input_embeddings(), model.get_output_embeddings(), others[0]
    is_tied = embedding.weight is head.weight
    head.weight = torch.nn.Parameter(matrix.float().clone())
    embedding.weight = (
        head.weight if is_tied and own.equal(matrix) else torch.nn.Parameter(own.float().clone())
    )
    merged: torch.Tensor = merge_adapter(model, adapter).get_output_embeddings().weight.detach()
    return merged
