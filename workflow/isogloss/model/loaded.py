"""Reads the unembedding and the vocabulary of a model that is in memory, and changes neither."""

from collections import OrderedDict
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from torch.nn.parallel import DataParallel, DistributedDataParallel

from isogloss.errors import UserError
from isogloss.model.tokenizer import departs_from_file, stop_dropout
from isogloss.model.tokenizer_loading import measured_vocabulary
from isogloss.model.vocabulary import Vocabulary

_PRECISIONS = (torch.float32, torch.bfloat16, torch.float16, torch.float64)
_COLUMNS_AT_ONCE = 256
_MOST_DEPARTURE = 1e-3  # the largest relative error allowed between a head's logits and its matrix's
_GATHER = (
    "Gather it first, as `deepspeed.zero.GatheredParameters` or FSDP's `summon_full_params` does, "
    "or study the saved checkpoints."
)


def unwrapped(model: Any) -> Any:
    """Return the transformers or PEFT model inside the wrappers of torch.compile and of parallel training."""
    while isinstance(model, torch.nn.Module):
        if "_orig_mod" in model._modules:
            model = model._orig_mod
        elif isinstance(model, DataParallel | DistributedDataParallel):
            model = model.module
        elif hasattr(model, "get_output_embeddings"):
            return model
        else:
            break
    raise UserError(f"Give a transformers model, and not a {type(model).__name__}.")


def head_of(model: Any) -> Any:
    """Return the module that turns a state into logits."""
    if (head := model.get_output_embeddings()) is None:
        raise UserError(
            f"This {type(model).__name__} has no language-model head. Load the model with "
            "`AutoModelForCausalLM` or `AutoModelForMaskedLM`."
        )
    return head


def _require_readable(head: Any) -> None:
    """Refuse a head whose weights are not all here as plain floating-point numbers."""
    tensors = list(head.parameters())
    for tensor in tensors:
        if tensor.is_meta:
            raise UserError(
                "The model's head has no values: it is on the meta device, or offloaded. "
                "Load it onto the CPU or a GPU."
            )
        if hasattr(tensor, "placements") or not tensor.numel():
            raise UserError(f"The model's head is sharded across processes. {_GATHER}")
    is_plain = all(type(each) is torch.nn.Parameter and each.dtype in _PRECISIONS for each in tensors)
    if not (tensors and is_plain):
        raise UserError(
            "The model's head is quantised, or has no weights of its own. Load it in float32, float16 or "
            "bfloat16. The other layers may stay quantised."
        )
    for layer in (each for each in head.modules() if isinstance(each, torch.nn.Linear)):
        weight = layer._parameters.get("weight")
        if weight is not None and weight.shape != (layer.out_features, layer.in_features):
            raise UserError(
                f"The model's head holds {list(weight.shape)} of its {layer.out_features} × "
                f"{layer.in_features} weights, as a shard does. {_GATHER}"
            )


def _plain_copy(head: Any) -> Any:
    """Return the head in float32 on the CPU, without dropout, and without anyone's hooks."""
    replaced: dict[int, Any] = {}
    for tensor in (*head.parameters(), *head.buffers()):
        plain = tensor.detach().to("cpu", torch.float32 if tensor.is_floating_point() else None, copy=True)
        is_parameter = isinstance(tensor, torch.nn.Parameter)
        replaced[id(tensor)] = torch.nn.Parameter(plain, requires_grad=False) if is_parameter else plain
    for module in head.modules():
        replaced |= {id(hooks): OrderedDict() for name, hooks in vars(module).items() if "_hooks" in name}
    copy = deepcopy(head, replaced)
    for module in copy.modules():
        if "_old_forward" in vars(module):  # accelerate's wrapper would send the input back to a GPU
            del module.forward
    return copy.eval()


def _as_it_runs(head: Any) -> torch.Tensor:
    """Return the matrix that the head applies, by passing each unit vector through it.

    This works for every kind of adapter, whether it is merged, disabled or one of several.
    """
    try:
        copy = _plain_copy(head)
        units = torch.eye(copy.weight.shape[1], dtype=torch.float32, device="cpu")
        bias = copy(torch.zeros_like(units[:1]))
        matrix = units.new_empty(bias.shape[1], len(units))
        for some, columns in zip(
            units.split(_COLUMNS_AT_ONCE), matrix.split(_COLUMNS_AT_ONCE, 1), strict=True
        ):
            columns.copy_((copy(some) - bias).T)
        states = 3 * torch.randn(units[:4].shape, generator=torch.Generator().manual_seed(0), out=units[:4])
        logits = copy(states) - bias
    except Exception as error:  # a user's own module may raise anything
        raise UserError(
            f"The model's head, a {type(head).__name__}, cannot be read as a matrix "
            f"({' '.join(str(error).split())[:200]}). Give a model whose head is a `torch.nn.Linear`."
        ) from error
    if (logits - states @ matrix.T).norm() > _MOST_DEPARTURE * logits.norm():
        raise UserError(
            f"The model's head, a {type(head).__name__}, is not linear, so it has no unembedding matrix. "
            "Give a model whose head is a `torch.nn.Linear`."
        )
    return matrix


def loaded_unembedding(model: Any) -> torch.Tensor:
    """Return γ, (rows, width), on the CPU. It may share the model's memory, so it must only be read."""
    if getattr(model.config, "is_encoder_decoder", False):
        raise UserError(f"This is a {model.config.model_type} model. Give a causal or masked language model.")
    _require_readable(head := head_of(model))
    if type(head) not in (torch.nn.Linear, torch.nn.Embedding) or "weight" not in head._parameters:
        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            return _as_it_runs(head)
    matrix: torch.Tensor = head.weight.detach().cpu().contiguous()
    return matrix.float() if matrix.dtype == torch.float64 else matrix


def _source_file(tokenizer: Any) -> Path | None:
    """Return the tokenizer.json that it was loaded from, if that is on this machine."""
    if not (source := tokenizer.name_or_path):
        return None
    try:
        found = Path(source, "tokenizer.json")
        cached = str(found) if Path(source).is_dir() else try_to_load_from_cache(source, found.name)
    except ValueError:  # a folder that is gone, whose name is no Hub id either
        return None
    return Path(cached) if isinstance(cached, str) else None


def loaded_vocabulary(model: Any, tokenizer: Any, rows: int) -> Vocabulary:
    """Return the vocabulary as a study would read it, for an unembedding with this many rows."""
    tokenizer = getattr(tokenizer, "tokenizer", tokenizer)  # of a processor
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise UserError(
            f"Give a fast transformers tokenizer, and not a {type(tokenizer).__name__}. `AutoTokenizer` "
            "loads one from a model that has a tokenizer.json."
        )
    backend, corrections = deepcopy(tokenizer.backend_tokenizer), []
    if stop_dropout(backend):
        corrections.append(
            "The tokenizer's dropout, which splits words at random, is off for the measurement."
        )
    if (file := _source_file(tokenizer)) and departs_from_file(backend, file):
        corrections.append(
            f"This {type(tokenizer).__name__} gives other tokens than {file}, which a study would use. It is "
            "measured as it is. To measure the file, load it with `PreTrainedTokenizerFast.from_pretrained`."
        )
    return measured_vocabulary(tokenizer, backend, model.config, rows, "memory", corrections)
