"""What transformers knows about a checkpoint, so that no code here is written for one architecture."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
)

from isogloss.errors import UserError
from isogloss.model.token_ids import TokenIds
from isogloss.model.vocabulary import Vocabulary

# Without `trust_remote_code=False`, transformers offers to run a checkpoint's own code.
OFFLINE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


@contextmanager
def _explained(folder: Path, what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # transformers and tokenizers raise many kinds, plain Exception among them
        cause = " ".join(str(error).split())[:200]
        raise UserError(
            f"transformers cannot read the {what} in {folder}: {cause} "
            "Check the files, or upgrade transformers; isogloss never runs a model's own code."
        ) from error


def read_config(folder: Path) -> Any:
    with _explained(folder, "config"):
        config = AutoConfig.from_pretrained(folder, **OFFLINE)
    known = {*MODEL_FOR_CAUSAL_LM_MAPPING_NAMES, *MODEL_FOR_MASKED_LM_MAPPING_NAMES}
    if getattr(config, "is_encoder_decoder", False) or config.model_type not in known:
        raise UserError(
            f"{folder} holds a {config.model_type} model. Give a causal or masked language model."
        )
    if getattr(config, "quantization_config", None):
        raise UserError(f"{folder} holds a quantised model. Give the checkpoint that it was made from.")
    return config


def is_masked(config: Any) -> bool:
    """Types such as BERT have both heads, and are causal only when configured as decoders."""
    causal = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    return config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not causal


def model_class(config: Any) -> Any:
    return AutoModelForMaskedLM if is_masked(config) else AutoModelForCausalLM


def load_vocabulary(folder: Path) -> Vocabulary:
    config = read_config(folder)
    with _explained(folder, "tokenizer"):
        loaded: Any = AutoTokenizer.from_pretrained(folder, **OFFLINE)
    if not hasattr(loaded, "backend_tokenizer"):
        raise UserError(f"The tokenizer in {folder} has no `tokenizers` form. Add a tokenizer.json to it.")
    if is_masked(config) and loaded.mask_token_id is None:
        raise UserError(f"{folder} holds a masked model whose tokenizer has no mask token. Add one to it.")
    tokenizer = Tokenizer.from_str(loaded.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    assigned = set(tokenizer.get_vocab(with_added_tokens=True).values())
    size = min(max(assigned) + 1, config.get_text_config().vocab_size)
    special = {*loaded.all_special_ids, *tokenizer.get_added_tokens_decoder()}
    if unknown := getattr(tokenizer.model, "unk_token", None):
        special.add(tokenizer.token_to_id(unknown))
    reserved = [token for token in range(size) if token in special or token not in assigned]
    if len(reserved) >= size - 1:  # transformers makes up an empty tokenizer where the files are absent
        raise UserError(f"{folder} has no tokenizer. Save one there with `save_pretrained`.")
    return Vocabulary(
        tokenizer, TokenIds(size, reserved, loaded.mask_token_id if is_masked(config) else None)
    )
