"""Checks, from the safetensors headers alone, that transformers would run the model that is stored."""

import inspect
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers.utils import logging

from isogloss.errors import UserError
from isogloss.model.architecture import empty_model, explained, read_config, require_runnable
from isogloss.model.checkpoint import ADAPTER_CONFIG, adapter_beside
from isogloss.model.extraction import tensors_read
from isogloss.model.tensors import ADAPTED, COMPUTED_TYPES, QUANTISED, require_seen, stored_tensors
from isogloss.model.tokenizer_loading import load_vocabulary
from isogloss.model.unembedding_tensors import FACT
from isogloss.model.vocabulary import Vocabulary
from isogloss.storage.weight_files import Stored
from isogloss.store.checkpoint import Checkpoint

# Parts of a model that play no role in computing the next token's logits from text.
ASIDE = re.compile(
    r"(^|\.)(pooler|seq_relationship|mtp\w*|nextn|(embed_)?(vision|visual|audio|image|video)\w*"
    r"|multi_?modal\w*|mm_projector|vqmodel)(\.|$)"
)
# Buffers that older versions stored and transformers recomputes, and scales that only serving engines use.
_RECOMPUTED = re.compile(
    r"(^|\.)(inv_freq|(cos|sin)_cached|position_ids|token_type_ids|masked_bias|causal_mask|_extra_state"
    r"|(attn|attention)\.bias|embed_positions(\._float_tensor|\.weights)?|(k|v|kv)_scale)$"
)
_PREDICTING_LAYERS = ("num_nextn_predict_layers", "num_mtp_layers", "mtp_num_hidden_layers")
_GEOMETRY = "`isogloss run geometry` needs only its unembedding, and still works."


@contextmanager
def _quietly() -> Iterator[None]:
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _is_harmless(name: str, model: Any) -> bool:
    if ASIDE.search(name) or _RECOMPUTED.search(name):
        return True
    config = model.config.get_text_config()
    if layer := re.search(r"\blayers\.(\d+)\.", name):  # multi-token prediction layers follow the last layer
        extra = max(getattr(config, each, None) or 0 for each in _PREDICTING_LAYERS)
        return bool(extra and 0 <= int(layer[1]) - config.num_hidden_layers < extra)
    return False


def _stands_beside(name: str, model: Any) -> bool:
    """Return whether the tensor is in an extra head, such as a classifier, which cannot change the states."""
    parts = {child for module in (model, model.base_model) for child, _ in module.named_children()}
    return not (parts.intersection(name.split(".")[:2]) or QUANTISED.search(name) or ADAPTED.search(name))


def _some(names: list[str]) -> str:
    return names[0] + (f" and {len(names) - 1} more" if names[1:] else "")


def _unused(folder: Path, names: list[str]) -> UserError:
    if scales := list(filter(QUANTISED.search, names)):
        return UserError(
            f"{folder} is quantised: it stores {_some(scales)}, which transformers would leave out. "
            "Give the checkpoint that it was made from."
        )
    if adapters := list(filter(ADAPTED.search, names)):
        return UserError(
            f"{folder} stores an adapter among its weights ({_some(adapters)}), which transformers "
            "would leave out. Merge it with peft's `merge_and_unload`, or give the adapter alone."
        )
    return UserError(
        f"{folder} stores {_some(names)}, which the model in its config.json has no place for, so another "
        "model would be measured. Give the config that the weights were saved with, or upgrade transformers."
    )


def _require_types(folder: Path, stored: Stored, model: Any) -> None:
    whole = {
        name.rpartition(".")[2] for name, each in model.state_dict().items() if not each.is_floating_point()
    }
    odd = sorted(
        name
        for name, tensor in stored.items()
        if tensor.dtype not in COMPUTED_TYPES and name.rpartition(".")[2] not in whole
    )
    if odd:
        kind = stored[odd[0]].dtype
        raise UserError(
            f"{folder} is quantised: it stores {_some(odd)} as {f'FP8 ({kind})' if 'F8' in kind else kind}. "
            "Give the checkpoint that it was made from, in float32, float16 or bfloat16."
        )


def _require_every_tensor(folder: Path, stored: Stored, model: Any) -> None:
    """Check that the stored tensors match the model's, by loading meta tensors of the stored shapes.

    transformers then renames, fuses and ties them as it would the real ones.
    """
    require_seen(folder, stored, stored)
    stored_for_use = {name: each for name, each in stored.items() if not _is_harmless(name, model)}
    _require_types(
        folder, {n: each for n, each in stored_for_use.items() if not _stands_beside(n, model)}, model
    )
    placeholders = {name: torch.empty(tensor.shape, device="meta") for name, tensor in stored.items()}
    with explained(folder, "weights", remedy="Give the config that they were saved with."):
        _, report = type(model).from_pretrained(
            None,
            config=model.config,
            state_dict=placeholders,
            device_map="meta",
            use_kernels=False,
            attn_implementation="eager",
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    if mismatched := sorted(report["mismatched_keys"]):
        name, found, expected = mismatched[0]
        raise UserError(
            f"{folder} stores {name} with the shape {list(found)}, but its config gives {list(expected)}. "
            "Give the config that the weights were saved with."
        )
    unused = (name for name in report["unexpected_keys"] if not _is_harmless(name, model))
    if harmful := sorted(name for name in unused if not _stands_beside(name, model)):
        raise _unused(folder, harmful)
    require_none_missing(folder, report["missing_keys"])


def require_none_missing(folder: Path, names: Iterable[str]) -> None:
    if missing := sorted(name for name in names if not ASIDE.search(name)):
        raise UserError(
            f"{folder} lacks {len(missing)} of the model's weights, such as {missing[0]}, which would be "
            "random. Give a whole checkpoint, saved with its language-model head."
        )


def inspect_vocabulary(checkpoint: Checkpoint, facts: dict[str, Any] | None = None) -> Vocabulary:
    """Return the vocabulary, or refuse a model whose unembedding, adapter or tokenizer would be misread.

    The names of the tensors that the unembedding is read from are added to `facts`.
    """
    weights, rows = checkpoint.weights, None
    folder = weights.folder()
    if weights.commit and ADAPTER_CONFIG in weights.files:  # an older isogloss fetched this file too
        raise adapter_beside(weights.source)
    stored = stored_tensors(folder, weights.files)
    with _quietly():
        model = empty_model(folder)
        head, *_ = names = tensors_read(folder, stored, model, checkpoint.adapter)
        if facts is not None:
            facts[FACT] = names
        stem = head.removesuffix("weight")
        beside = (name for name in stored if name.startswith(stem) and name != head)
        if unread := [name for name in beside if QUANTISED.search(name) or ADAPTED.search(name)]:
            raise _unused(folder, unread)
        if checkpoint.adapter:
            from isogloss.model.adapter import merge_adapter

            rows = len(merge_adapter(model, checkpoint.adapter).get_output_embeddings().weight)
        return load_vocabulary(folder, checkpoint.adapter, rows, checkpoint.named_tokenizer)


def inspect_layers(checkpoint: Checkpoint) -> None:
    """Refuse a model whose forward pass would be wrong, or would fail."""
    folder = checkpoint.weights.folder()
    try:
        with _quietly():
            require_runnable(folder, read_config(folder))
            model = empty_model(folder)
            asked = inspect.signature(model.forward).parameters.values()
            needed = (p.name for p in asked if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD)
            if other := sorted(set(needed) - {"input_ids"}):
                raise UserError(f"The model in {folder} cannot run on text alone: it needs {other[0]}.")
            _require_every_tensor(folder, stored_tensors(folder, checkpoint.weights.files), model)
    except UserError as error:
        raise UserError(f"{error} {_GEOMETRY}") from error
