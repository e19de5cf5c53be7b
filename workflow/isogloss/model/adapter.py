"""Merges a PEFT adapter into its base model. Imported only if a study has an adapter, since it needs peft."""

import json
import re
import warnings
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from peft import PeftConfig, PeftModel

from isogloss.errors import UserError
from isogloss.model.architecture import explained
from isogloss.model.checkpoint import ADAPTER_CONFIG, ADAPTER_WEIGHTS
from isogloss.model.tensors import COMPUTED_TYPES, stored_tensors
from isogloss.storage.weight_files import Stored

# peft stores these beside a module that it saves whole, and reads neither.
_DUPLICATE = re.compile(r"\.(modules_to_save|original_module)\.")
# These initialisations move part of the base's weights into the adapter. Loading repeats that for the first
# group, but cannot repeat it for the second.
_REPEATED_STARTS, _LOST_STARTS = ("pissa", "olora"), ("pissa_niter", "corda", "loftq", "lora_ga")
_MERGE = "Merge it yourself with peft's `merge_and_unload`, save the model, and give that folder."
_MISFIT = "Check that `base_model_name_or_path` names the language model that it was trained on. " + _MERGE


def _read_config(folder: Path) -> Any:
    with explained(folder, "adapter's config", "peft"):
        config = PeftConfig.from_pretrained(str(folder))
    if config.is_prompt_learning or config.is_adaption_prompt:
        raise UserError(
            f"{folder} holds an adapter that adds tokens to the prompt ({type(config).__name__}), and "
            "has no weights to merge. Give its base, or an adapter such as LoRA."
        )
    # peft drops the settings of a later version than its own.
    known = {each.name for each in fields(config)}
    given = json.loads((folder / ADAPTER_CONFIG).read_bytes())
    if unknown := sorted(name for name, value in given.items() if value and name not in known):
        raise UserError(f"This peft does not know `{unknown[0]}` in {folder / ADAPTER_CONFIG}. {_MERGE}")
    if given.get("layer_replication"):
        raise UserError(
            f"{folder} repeats layers of its base, which merging would get wrong. "
            "Give the whole model, with each of its layers saved."
        )
    if str(given.get("init_lora_weights")).lower().startswith(_LOST_STARTS):
        raise UserError(
            f"{folder} was trained on a base that `{given['init_lora_weights']}` had changed, in a way that "
            "cannot be repeated. Save it with peft's `path_initial_model_for_weight_conversion`, or merged."
        )
    config.inference_mode = True
    return config


def _tensors_of(module: Any, model: Any, stored: Stored) -> Stored:
    name = next(name for name, each in model.named_modules() if each is module).rpartition(".")[2]
    return {key: tensor for key, tensor in stored.items() if name in key.split(".")}


def touches_vocabulary(model: Any, folder: Path) -> bool:
    """Return whether the adapter changes the head, or the embeddings, which may be tied to the head."""
    stored = stored_tensors(folder, [ADAPTER_WEIGHTS])
    ends = model.get_input_embeddings(), model.get_output_embeddings()
    return any(_tensors_of(module, model, stored) for module in ends)


def _resize(model: Any, stored: Stored, folder: Path) -> None:
    """Resize the vocabulary if the adapter was trained with added tokens, and so stores larger matrices."""
    embedding, head = model.get_input_embeddings(), model.get_output_embeddings()
    rows = [
        {
            tensor.shape[0]
            for key, tensor in _tensors_of(module, model, stored).items()
            if key.endswith(".weight") and "lora_" not in key and tensor.shape[1:] == [module.weight.shape[1]]
        }
        - {len(module.weight)}
        for module in (embedding, head)
    ]
    if not any(rows):
        return
    if rows[0] != rows[1] and embedding.weight is not head.weight:
        raise UserError(
            f"{folder} resizes only one of the embeddings and the head, so the other's new rows would be "
            "random. Save it with both in `modules_to_save`."
        )
    model.resize_token_embeddings(max(rows[0] | rows[1]), mean_resizing=False)


def merge_adapter(model: Any, folder: Path) -> Any:
    """Return the model with the adapter merged in. Weights on the meta device are checked but not loaded."""
    stored = stored_tensors(folder, [ADAPTER_WEIGHTS])
    if odd := [key for key, each in stored.items() if each.dtype not in {*COMPUTED_TYPES, "I64", "BOOL"}]:
        raise UserError(f"{folder} stores {odd[0]} as {stored[odd[0]].dtype}. Give an unquantised adapter.")
    must_untie = touches_vocabulary(model, folder)
    with warnings.catch_warnings(action="ignore"):  # peft warns of meta tensors and tied weights; see below
        config = _read_config(folder)
        if str(getattr(config, "init_lora_weights", "")).lower() in _REPEATED_STARTS:
            if any("lora_" in key for key in _tensors_of(model.get_output_embeddings(), model, stored)):
                raise UserError(f"{folder} starts from `{config.init_lora_weights}` in the head. {_MERGE}")
            if any(each.is_meta for each in model.parameters()):  # meta tensors have no values to decompose
                config.init_lora_weights = True
        _resize(model, stored, folder)
        head = model.get_output_embeddings()
        with explained(folder, "adapter", "peft", _MISFIT):
            adapted = PeftModel(model, config)
            report = adapted.load_adapter(str(folder), "default", torch_device="cpu")
        unused = [key for key in report.unexpected_keys if not _DUPLICATE.search(key)]
        for keys, fault in ((unused, "has no place for"), (report.missing_keys, "also needs")):
            if keys:
                raise UserError(
                    f"The adapter in {folder} does not fit: its base {fault} {min(keys)}. {_MISFIT}"
                )
        if must_untie:  # otherwise merging into one of two tied matrices would change both
            head.weight = torch.nn.Parameter(head.weight.detach().clone())
        with explained(folder, "adapter", "peft", "Give an adapter that can be merged, such as LoRA."):
            return adapted.merge_and_unload()
