"""Pools a text's hidden states at chosen layers, for a monitor. A pass stops after the last of them."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

import torch

from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats
from isogloss.model.batches import by_length, right_padded, tokens_at_once
from isogloss.model.forward import pads_safely, require_finite, token_limit
from isogloss.model.hooks import block_names, every_layer
from isogloss.model.vocabulary import Vocabulary

_LONGEST_TEXT = 1024  # tokens; attention's memory grows with the square of this


class _AllRead(Exception):
    """Raised to end a forward pass once all the wanted layers have been read."""


class Framing(NamedTuple):
    """How a text's own tokens become the model's input."""

    start: list[int]  # special tokens before the text
    end: list[int]
    room: int  # a text of more tokens is cut at its end

    @classmethod
    def of(cls, model: Any, vocabulary: Vocabulary) -> "Framing":
        start, end = vocabulary.framing()
        return cls(start, end, token_limit(model, _LONGEST_TEXT) - len(start) - len(end))

    def framed(self, ids: Sequence[int]) -> list[int]:
        return [*self.start, *ids[: self.room], *self.end]


def depth(model: Any) -> int:
    """Return the number of the last layer whose states can be read."""
    return len(block_names(model)) or len(every_layer(model, *right_padded([[0, 0]], model.device))) - 1


def layer_numbers(asked: Sequence[int | float], last: int) -> list[int]:
    """Return layer 0 and the layers asked for.

    An int is a layer's number, and a float a share of the depth.
    """
    numbers = {each if isinstance(each, int) else max(1, round(each * last)) for each in asked}
    if max(numbers) > last:
        raise UserError(
            f"This model has {last} layers, so it has no layer {max(numbers)}. Give one up to {last}."
        )
    return sorted({0, *numbers})


def _pooled(model: Any, texts: Sequence[list[int]], layers: Sequence[int], pooling: str) -> torch.Tensor:
    """Return one batch's states on the CPU: (layers, texts, width), float32."""
    ids, mask = right_padded(texts, model.device)
    lengths, places = mask.sum(dim=1, keepdim=True), torch.arange(ids.shape[1], device=ids.device)
    # The first position is an attention sink, whose state is huge and much the same whatever the text.
    first = lengths - 1 if pooling == "last" else (lengths > 1).long()
    is_read = (places >= first) & (places < lengths)

    def pool(states: torch.Tensor) -> torch.Tensor:
        read = is_read.to(states.device)[..., None]
        return (states.float().where(read, 0).sum(dim=1) / read.sum(dim=1)).cpu()

    if max(layers) >= len(names := block_names(model)):
        if max(layers) >= len(every := every_layer(model, ids, mask)):
            raise UserError(
                f"This model's states can be read up to layer {len(every) - 1}. Give no later layer."
            )
        return torch.stack([pool(every[layer]) for layer in layers])
    entered: list[torch.Tensor | None] = []  # one for each block that the pass has come to

    def keep(_: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        states = arguments[0] if arguments else keywords["hidden_states"]
        entered.append(pool(states) if len(entered) in layers else None)
        if len(entered) > max(layers):
            raise _AllRead

    with ExitStack() as hooks, suppress(_AllRead):
        for block in {model.get_submodule(name) for name in names}:
            hooks.enter_context(block.register_forward_pre_hook(keep, with_kwargs=True))
        model(input_ids=ids, attention_mask=mask)
    return torch.stack([each for each in entered if each is not None])


@torch.no_grad()
def pooled_states(
    model: Any, texts: Sequence[list[int]], layers: Sequence[int], pooling: str
) -> torch.Tensor:
    """Return (layers, texts, width) in float32, for framed texts and layers in rising order.

    Texts with the same tokens are read once, so that they tie exactly.
    """
    distinct = list(dict.fromkeys(map(tuple, texts)))

    def read(batch: list[int]) -> torch.Tensor:
        return _pooled(model, [list(distinct[index]) for index in batch], layers, pooling)

    found: dict[tuple[int, ...], torch.Tensor] = {}
    tokens = tokens_at_once(model) if pads_safely(model) else 1
    for batch, states in by_length(list(map(len, distinct)), tokens, read):
        require_finite(states)
        found |= {distinct[index]: states[:, place] for place, index in enumerate(batch)}
    return torch.stack([found[tuple(ids)] for ids in texts], dim=1)


def scoring_states(model: Any, texts: Sequence[list[int]], layer: int, pooling: str) -> Floats:
    """Return (texts, width) at one layer of a model that a user has loaded."""
    if model.get_output_embeddings() is None:
        raise UserError("Load the model with its head, by AutoModelForCausalLM or AutoModelForMaskedLM.")
    if model.training:
        raise UserError(
            "The model is in training mode, where dropout changes its states. Call `model.eval()`."
        )
    layer_numbers([layer], depth(model))
    return pooled_states(model, texts, [layer], pooling)[0].double().numpy()
