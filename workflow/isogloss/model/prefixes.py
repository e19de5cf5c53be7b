"""Computes the KV cache of a prefix that many texts share once, and gives each text a copy."""

from collections.abc import Iterable, Sequence
from copy import copy
from inspect import signature
from itertools import takewhile
from typing import Any, cast

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from isogloss.model.prompts import Tokens

SHORTEST_PREFIX = 8  # tokens; a shorter prefix is not worth caching


def common_start(prompts: Iterable[Tokens]) -> list[int]:
    columns = zip(*prompts, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def cache_keyword(model: Any) -> str:
    """Return the cache's keyword. transformers renamed it in version 5, and models ignore unknown ones."""
    return "cache" if "cache" in signature(model.forward).parameters else "past_key_values"


def read_prefix(
    model: Any, tokens: Sequence[int], rows: int = 1, begun: DynamicCache | None = None
) -> DynamicCache | None:
    """Return the KV cache of `tokens`, or None if the model caches anything else, such as a recurrent state.

    `begun` is the cache of the first few of these tokens, if one exists.
    """
    ids, known = torch.tensor([tokens] * rows, device=model.device), begun.get_seq_length() if begun else 0
    cached = {cache_keyword(model): lend(begun, [0] * rows)} if begun else {}
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][:, -1:]):
        output = model(
            input_ids=ids[:, known:], attention_mask=torch.ones_like(ids), use_cache=True, **cached
        )
    cache = output.get(cache_keyword(model))
    if type(cache) is not DynamicCache or not cache.layers:
        return None
    is_plain = (type(each) is DynamicLayer and each.get_seq_length() == len(tokens) for each in cache.layers)
    return cache if all(is_plain) else None


def lend(prefix: DynamicCache, rows: Sequence[int], padding: Sequence[int] = ()) -> DynamicCache:
    """Return a cache of these rows of `prefix`, which can grow without changing `prefix`.

    A row with left `padding` is shifted right by that many positions, and so loses that many last tokens.
    """
    cache: Any = copy(prefix)
    cache.layers = [copy(layer) for layer in prefix.layers]
    cache.batch_select_indices(torch.tensor(rows))
    for width in set(padding) - {0}:
        padded = [row for row, own in enumerate(padding) if own == width]
        for states in (each for layer in cache.layers for each in (layer.keys, layer.values)):
            states[padded] = states[padded].roll(width, dims=-2)
    return cast(DynamicCache, cache)
