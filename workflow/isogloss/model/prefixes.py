"""Reads the tokens that many texts start with once, and lends their keys and values to each."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer


def read_prefix(model: Any, tokens: Sequence[int], rows: int = 1) -> DynamicCache | None:
    """None for a model that keeps anything else than plain keys and values, such as a recurrent state."""
    ids = torch.tensor([tokens] * rows, device=model.device)
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][:, -1:]):
        output = model(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=True)
    cache = getattr(output, "past_key_values", None)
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
