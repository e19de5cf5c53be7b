"""Pushes a model's states for the length of a `with` block."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch

from isogloss.errors import UserError


def blocks(model: Any) -> torch.nn.ModuleList:
    """The transformer's layers: the largest list of as many modules as the config has layers."""
    depth = model.config.get_text_config().num_hidden_layers
    lists = [each for each in model.modules() if isinstance(each, torch.nn.ModuleList) and len(each) == depth]
    if not lists:
        raise UserError("This model has no list of layers to push between. Set `generation: {depths: []}`.")
    return max(lists, key=lambda each: sum(parameter.numel() for parameter in each.parameters()))


def _add(
    push: torch.Tensor, _: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if arguments:
        return (arguments[0] + push.to(arguments[0]), *arguments[1:]), keywords
    states = keywords["hidden_states"]
    return arguments, keywords | {"hidden_states": states + push.to(states)}


@contextmanager
def pushed(model: Any, pushes: Mapping[int | None, torch.Tensor]) -> Iterator[None]:
    """Adds each vector, (width,) or (batch, 1, width), at every position.

    Layer n is the stream after n layers, and None is λ. Both are hooked as inputs, which are tensors in
    every version of transformers; a layer's output is sometimes a tuple.
    """
    with ExitStack() as hooks:
        for layer, push in pushes.items():
            module = model.get_output_embeddings() if layer is None else blocks(model)[layer]
            hooks.enter_context(module.register_forward_pre_hook(partial(_add, push), with_kwargs=True))
        yield
