"""Reads a checkpoint's architecture through transformers, so that no other code is specific to one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoModelForMaskedLM,
)

from isogloss.errors import UserError

# Without `trust_remote_code=False`, transformers offers to run a checkpoint's own code.
OFFLINE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_UPGRADE = "Check the files, or upgrade {}; isogloss never runs a model's own code."


@contextmanager
def explained(folder: Path, what: str, reader: str = "transformers", remedy: str = "") -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # transformers and tokenizers raise many kinds, plain Exception among them
        cause = " ".join(str(error).split())[:300]
        raise UserError(
            f"{reader} cannot read the {what} in {folder}: {cause} {remedy or _UPGRADE.format(reader)}"
        ) from error


def _wraps_causal_model(config: Any) -> bool:
    """Return whether transformers lists the model only as image-text-to-text, like mistral3 and Qwen3-VL."""
    return (
        config.model_type not in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        and config.model_type in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
    )


def read_config(folder: Path) -> Any:
    with explained(folder, "config"):
        config = AutoConfig.from_pretrained(folder, **OFFLINE)
    known = {*MODEL_FOR_CAUSAL_LM_MAPPING_NAMES, *MODEL_FOR_MASKED_LM_MAPPING_NAMES}
    is_known = config.model_type in known or _wraps_causal_model(config)
    if getattr(config, "is_encoder_decoder", False) or not is_known:
        raise UserError(
            f"{folder} holds a {config.model_type} model. Give a causal or masked language model."
        )
    if getattr(config, "quantization_config", None):
        raise UserError(f"{folder} holds a quantised model. Give the checkpoint that it was made from.")
    return config


def is_masked(config: Any) -> bool:
    """Return whether the model is masked. Types such as BERT are causal only if configured as decoders."""
    causal = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    return config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not causal


def require_runnable(folder: Path, config: Any) -> None:
    """Refuse a model whose hidden states cannot be read as one vector for each position and layer."""
    text = config.get_text_config()
    if streams := getattr(text, "altup_num_inputs", None) or getattr(text, "hc_mult", None):
        raise UserError(
            f"{folder} holds a {config.model_type} model, which passes {streams} residual streams between "
            "its layers, but isogloss can read and steer only one. Give another model."
        )
    if config.model_type == "xmod" and (len(config.languages) > 1 or not config.default_language):
        raise UserError(
            f"{folder} holds an X-MOD model, which runs each language through its own adapter, so the "
            "languages do not share one model. Give one that shares its layers, such as XLM-R."
        )


def model_class(config: Any) -> Any:
    if _wraps_causal_model(config):
        return AutoModelForImageTextToText
    return AutoModelForMaskedLM if is_masked(config) else AutoModelForCausalLM


def position_count(model: Any) -> int:
    """Return the model's maximum sequence length, or 0 if its config gives none."""
    return getattr(model.config.get_text_config(), "max_position_embeddings", None) or 0


def empty_model(folder: Path, dtype: torch.dtype = torch.float32) -> Any:
    """Build the model on the meta device, where it takes no memory."""
    config = read_config(folder)
    if config.model_type == "gemma3n":  # its vision tower needs timm, and only its head is ever read
        config = config.get_text_config()
    with explained(folder, "config"), torch.device("meta"):
        return model_class(config).from_config(
            config, dtype=dtype, attn_implementation="eager", trust_remote_code=False
        )
