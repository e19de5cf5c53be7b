"""What transformers knows about a checkpoint, so that no code here is written for one architecture."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer, PreTrainedTokenizerFast
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoModelForMaskedLM,
)

from isogloss.errors import UserError
from isogloss.model.token_ids import TokenIds
from isogloss.model.tokenizer import (
    add_start,
    added_words,
    departs_from_file,
    require_agreement,
    spare_rows,
    stop_dropout,
)
from isogloss.model.vocabulary import Vocabulary

# Without `trust_remote_code=False`, transformers offers to run a checkpoint's own code.
OFFLINE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_UPGRADE = "Check the files, or upgrade {}; isogloss never runs a model's own code."
_VOCABULARY_FILES = ("tokenizer.json", "vocab.*", "*.model")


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
    """As mistral3 does, which transformers lists only as a model of images and text."""
    return (
        config.model_type not in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        and config.model_type in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
        and config.get_text_config().model_type in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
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
    """Types such as BERT have both heads, and are causal only when configured as decoders."""
    causal = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    return config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not causal


def require_runnable(folder: Path, config: Any) -> None:
    """Refuses the models whose states cannot be read as one vector for each position and layer."""
    text = config.get_text_config()
    if streams := getattr(text, "altup_num_inputs", None) or getattr(text, "hc_mult", None):
        raise UserError(
            f"{folder} holds a {config.model_type} model, which passes {streams} residual streams between "
            "its layers, where isogloss reads and pushes one. Give another model."
        )
    if config.model_type == "xmod" and (len(config.languages) > 1 or not config.default_language):
        raise UserError(
            f"{folder} holds an X-MOD model, which runs each language through its own adapter, so no one "
            "model reads them all. Give one that shares its layers, such as XLM-R."
        )


def model_class(config: Any) -> Any:
    if _wraps_causal_model(config):
        return AutoModelForImageTextToText
    return AutoModelForMaskedLM if is_masked(config) else AutoModelForCausalLM


def position_count(model: Any) -> int:
    """0 for a model that states no limit."""
    return getattr(model.config.get_text_config(), "max_position_embeddings", None) or 0


def empty_model(folder: Path, dtype: torch.dtype = torch.float32) -> Any:
    """On the meta device, where it takes no memory."""
    config = read_config(folder)
    if config.model_type == "gemma3n":  # its vision tower needs timm, and only its head is ever read
        config = config.get_text_config()
    with explained(folder, "config"), torch.device("meta"):
        return model_class(config).from_config(
            config, dtype=dtype, attn_implementation="eager", trust_remote_code=False
        )


def _tokenizer_folder(folder: Path, adapter: Path | None) -> Path:
    return adapter if adapter and any(any(adapter.glob(each)) for each in _VOCABULARY_FILES) else folder


def load_tokenizer(folder: Path, adapter: Path | None = None) -> tuple[Any, list[str]]:
    """transformers' tokenizer, the adapter's if it has one, and what had to be corrected in it."""
    config, folder, corrections = read_config(folder), _tokenizer_folder(folder, adapter), []
    with explained(folder, "tokenizer"):
        loaded: Any = AutoTokenizer.from_pretrained(folder, config=config, **OFFLINE)
    if not hasattr(loaded, "backend_tokenizer"):
        raise UserError(f"The tokenizer in {folder} has no `tokenizers` form. Add a tokenizer.json to it.")
    had_dropout = stop_dropout(loaded.backend_tokenizer)
    with explained(folder, "tokenizer"):
        if departs_from_file(loaded.backend_tokenizer, folder / "tokenizer.json"):
            corrections.append(
                f"Its tokenizer.json is used as it is: {type(loaded).__name__} gives other tokens."
            )
            named = loaded.special_tokens_map
            loaded = PreTrainedTokenizerFast.from_pretrained(folder, **OFFLINE)
            # A class brings its own defaults, which the files may not state.
            for role, token in named.items():
                if (
                    not getattr(loaded, role, None)
                    and loaded.backend_tokenizer.token_to_id(token) is not None
                ):
                    setattr(loaded, role, token)
    if stop_dropout(loaded.backend_tokenizer) or had_dropout:
        corrections.append(
            "Its tokenizer was saved with dropout, which splits words at random. That is turned off."
        )
    # Gemma is trained with a start token, which some of its tokenizers leave to the chat template.
    needs_start = "gemma" in config.get_text_config().model_type and loaded.bos_token_id is not None
    if needs_start and add_start(loaded.backend_tokenizer, loaded.bos_token_id):
        corrections.append(f"Each context is given the start token {loaded.bos_token}, which Gemma needs.")
    return loaded, corrections


def load_vocabulary(folder: Path, adapter: Path | None = None, rows: int | None = None) -> Vocabulary:
    """`rows` are those of the model with its adapter, which may add some for its own tokenizer."""
    config, source = read_config(folder), _tokenizer_folder(folder, adapter)
    loaded, corrections = load_tokenizer(folder, adapter)
    if is_masked(config) and loaded.mask_token_id is None:
        raise UserError(f"{source} holds a masked model whose tokenizer has no mask token. Add one to it.")
    tokenizer = loaded.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    assigned = set(tokenizer.get_vocab(with_added_tokens=True).values())
    rows = rows or max(config.get_text_config().vocab_size, max(assigned) + 1 if source == adapter else 0)
    size = min(max(assigned) + 1, rows)
    special = set(loaded.all_special_ids)
    if unknown := getattr(tokenizer.model, "unk_token", None):
        special.add(tokenizer.token_to_id(unknown))
    ids = TokenIds(size, [], loaded.mask_token_id if is_masked(config) else None)
    words = {token: word for token, word in added_words(tokenizer).items() if token not in special}
    whole = {token for token, word in words.items() if Vocabulary(tokenizer, ids).word_ids(word) == [token]}
    ordinary = (assigned - special - set(tokenizer.get_added_tokens_decoder())) | whole
    reserved = [token for token in range(size) if token not in ordinary]
    if len(reserved) >= size - 1:  # transformers makes up an empty tokenizer where the files are absent
        raise UserError(f"{source} has no tokenizer. Save one there with `save_pretrained`.")
    warnings = list(spare_rows(size, rows, config.get_text_config(), source))
    if left := [word for token, word in words.items() if token not in whole]:
        warnings.append(
            f"{len(left)} added tokens, such as `{left[0]}`, are left out: in running text a token for the "
            "space comes before each, so none is a whole word. Tokens added with their space are measured."
        )
    vocabulary = Vocabulary(tokenizer, replace(ids, reserved=reserved), tuple(corrections), tuple(warnings))
    require_agreement(vocabulary, max(ordinary | words.keys()), rows, source)
    return vocabulary
