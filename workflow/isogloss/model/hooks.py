"""Reads or pushes a model's states for the length of a `with` block."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch

from isogloss.errors import UserError

Change = Callable[[torch.Tensor], torch.Tensor]  # of states (batch, positions, width)


def _blocks(model: Any) -> list[torch.nn.Module]:
    """The model's layers: the largest list of as many modules as the config has layers, if there is one."""
    depth = getattr(model.config.get_text_config(), "num_hidden_layers", None)
    lists = [each for each in model.modules() if isinstance(each, torch.nn.ModuleList) and len(each) == depth]
    return list(max(lists, key=lambda each: sum(part.numel() for part in each.parameters()), default=()))


@contextmanager
def layer_inputs(model: Any) -> Iterator[list[Any]]:
    """Collects what enters each layer, which is what `pushed` adds to."""
    entered: list[Any] = []

    def keep(_: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        entered.append(arguments[0] if arguments else keywords.get("hidden_states"))

    with ExitStack() as hooks:
        for block in _blocks(model):
            hooks.enter_context(block.register_forward_pre_hook(keep, with_kwargs=True))
        yield entered


def _apply(
    push: torch.Tensor | Change, _: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    states = arguments[0] if arguments else keywords["hidden_states"]
    moved = states + push.to(states) if isinstance(push, torch.Tensor) else push(states)
    if arguments:
        return (moved, *arguments[1:]), keywords
    return arguments, keywords | {"hidden_states": moved}


@contextmanager
def pushed(model: Any, pushes: Mapping[int | None, torch.Tensor | Change]) -> Iterator[None]:
    """Adds each vector at every position, or hands the states to a function.

    Layer n is the stream after n layers, and None is λ. Both are hooked as inputs, which are tensors in
    every version of transformers; a layer's output is sometimes a tuple.
    """
    blocks = _blocks(model)
    if not blocks and pushes.keys() - {None}:
        raise UserError("This model has no list of layers to push between. Set `generation: {depths: []}`.")
    with ExitStack() as hooks:
        for layer, push in pushes.items():
            module = model.get_output_embeddings() if layer is None else blocks[layer]
            hooks.enter_context(module.register_forward_pre_hook(partial(_apply, push), with_kwargs=True))
        yield
