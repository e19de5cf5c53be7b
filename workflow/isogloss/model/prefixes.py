"""Reads the tokens that many texts start with once, and lends their keys and values to each."""

from collections.abc import Sequence
from copy import copy
from inspect import signature
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer


def cache_keyword(model: Any) -> str:
    """transformers renamed it within version 5, and a model ignores a keyword that it does not know."""
    return "cache" if "cache" in signature(model.forward).parameters else "past_key_values"


def read_prefix(model: Any, tokens: Sequence[int], rows: int = 1) -> DynamicCache | None:
    """None for a model that keeps anything else than plain keys and values, such as a recurrent state."""
    ids = torch.tensor([tokens] * rows, device=model.device)
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][:, -1:]):
        output = model(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=True)
    cache = output.get(cache_keyword(model))
    if type(cache) is not DynamicCache or not cache.layers:
        return None
    is_plain = (type(each) is DynamicLayer and each.get_seq_length() == len(tokens) for each in cache.layers)
    return cache if all(is_plain) else None


def lend(prefix: DynamicCache, rows: Sequence[int]) -> DynamicCache:
    """A cache of these rows, which may grow without changing `prefix`."""
    cache = copy(prefix)
    cache.layers = [copy(layer) for layer in prefix.layers]
    cache.batch_select_indices(torch.tensor(rows))
    return cache
