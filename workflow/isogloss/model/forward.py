"""Forward passes that give each context's last hidden state λ(x), and that measure the output head."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from isogloss.errors import UserError
from isogloss.geometry.head import Head
from isogloss.model.architecture import position_count
from isogloss.model.batches import by_length, right_padded, tokens_at_once
from isogloss.model.hooks import block_names, layer_inputs, layer_states
from isogloss.model.self_checks import agree, holds, once_per_model, probe_tokens, refusing
from isogloss.model.unembedding import capped, uncapped_logits

# A context's token ids, and the position at which the model is read.
Encoded = tuple[list[int], int]

_LONGEST_CONTEXT = 256
_SATURATING = 1e9  # far beyond any soft cap


@dataclass(frozen=True)
class Pass:
    states: torch.Tensor  # (contexts, width), float32
    logits: torch.Tensor  # (contexts, rows), the model's own, if asked for
    layers: torch.Tensor  # (layers + 1, contexts, hidden width), float32, from the embedding up


def token_limit(model: Any, longest: int = _LONGEST_CONTEXT) -> int:
    """Return the most tokens to feed the model. RoBERTa-like models reserve two positions for padding."""
    positions = position_count(model)
    return min(longest, positions - 2) if positions > 0 else longest


def forward(model: Any, contexts: Sequence[Encoded], with_logits: bool = True) -> Pass:
    """Run one batch, and return each context's hidden states at its read position.

    A hook passes only those states to the unembedding, or none without `with_logits`, to save computing
    logits for every position.
    """
    ids, mask = right_padded([ids for ids, _ in contexts], model.device)
    kept, read = [], (list(range(len(contexts))), [position for _, position in contexts])

    def select(_: Any, arguments: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
        kept.append(arguments[0][read])
        return (kept[0][:, None] if with_logits else arguments[0][:, :0],)

    with layer_inputs(model) as entered, model.get_output_embeddings().register_forward_pre_hook(select):
        output = model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
    if len(kept) != 1:
        raise UserError("This model's logits do not come from one unembedding matrix. Give another model.")
    if output.hidden_states[0].ndim != 3:
        raise UserError("This model passes several streams between its layers, not one. Give another model.")
    # The layers and the head may be on several cards, so gather the results on the first.
    layers = torch.stack(
        [each[read].to(model.device) for each in layer_states(output.hidden_states, entered)]
    )
    return Pass(kept[0].to(model.device).float(), output.logits.flatten(1).to(model.device), layers.float())


def require_finite(*states: torch.Tensor) -> None:
    if not all(each.isfinite().all() for each in states):
        raise UserError("The model's states overflowed. Set the model's `precision` to float32.")


def probe_contexts(model: Any) -> list[Encoded]:
    return [(list(ids), len(ids) - 1) for ids in (probe_tokens(model, 12), probe_tokens(model, 6, 12))]


@once_per_model
def pads_safely(model: Any) -> bool:
    """Run the batch check: return whether a right-padded text gets the same states as it does alone."""
    long, short = probe_contexts(model)
    with refusing("forward", "reading the states of a short text"):
        alone = forward(model, [short], with_logits=False)
    require_finite(alone.states, alone.layers)

    def compare() -> bool:
        padded = forward(model, [long, short], with_logits=False)
        pairs = ((padded.states[1:], alone.states), (padded.layers[:, 1:], alone.layers))
        return all(agree(ours, theirs, model.dtype) for ours, theirs in pairs)

    return holds(compare, "a batch {}, so states are read one text at a time.")


def _passes(model: Any, contexts: Sequence[Encoded], tokens: int | None) -> Iterator[tuple[list[int], Pass]]:
    def run(batch: list[int]) -> Pass:
        result = forward(model, [contexts[index] for index in batch], with_logits=False)
        require_finite(result.states, result.layers)
        return result

    is_batched = len(contexts) > 1 and pads_safely(model)
    return by_length(
        [len(ids) for ids, _ in contexts], (tokens or tokens_at_once(model)) if is_batched else 1, run
    )


def states_by_layer(
    model: Any, contexts: Sequence[Encoded], layered: int, batch_tokens: int | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return λ(x) for all contexts, and every layer's states for the first `layered` of them.

    The shapes are (contexts, width) and (layers + 1, layered, width).
    """
    states = torch.empty(len(contexts), model.get_output_embeddings().weight.shape[1], device=model.device)
    layers = torch.empty(0)
    for batch, result in _passes(model, contexts, batch_tokens):
        states[batch] = result.states
        if not len(layers):
            layers = torch.empty(len(result.layers), min(layered, len(contexts)), result.layers.shape[2])
        kept = [place for place, index in enumerate(batch) if index < layered]
        layers[:, [batch[place] for place in kept]] = result.layers[:, kept].cpu()
    return states, layers


def context_states(model: Any, contexts: Sequence[Encoded], batch_tokens: int | None = None) -> torch.Tensor:
    """Return λ(x) for each context in order, as (contexts, width) in float32."""
    return states_by_layer(model, contexts, 0, batch_tokens)[0]


def measure_head(model: Any, context: Encoded, size: int) -> Head:
    """Infer the head's scale, offset and soft cap from its logits when γλ is set to known values."""
    head = model.get_output_embeddings()
    known = torch.tensor([0, 1, _SATURATING], dtype=torch.float64, device=model.device)

    def substitute(_: Any, __: Any, output: torch.Tensor) -> torch.Tensor:
        return known.to(output.device)[:, None, None].expand(output.shape).clone()

    block_names(model)  # cache it now, since its forward pass must not run under the hook below
    with refusing("head", "reading its logits"), head.register_forward_hook(substitute):
        at_zero, at_one, saturated = forward(model, [context] * len(known)).logits[:, :size].double()
    ceiling = float(saturated.median())
    cap = ceiling if ceiling < math.sqrt(_SATURATING) else math.inf
    if math.isfinite(cap):
        at_zero, at_one = cap * torch.atanh(at_zero / cap), cap * torch.atanh(at_one / cap)
    scale = float((at_one - at_zero).median())
    bias = 0 if getattr(head, "bias", None) is None else head.bias[:size].to(at_zero)
    return Head(scale, (at_zero + scale * bias).float().cpu().numpy(), cap)


def verify_head(model: Any, head: Head, matrix: torch.Tensor, contexts: Sequence[Encoded]) -> float:
    """Check that γλ with the extracted γ reproduces the model's logits, and return the relative error."""
    with refusing("head", "reading its logits"):
        result = forward(model, contexts if pads_safely(model) else contexts[:1])
    ours = capped(uncapped_logits(head, matrix, result.states), head.cap)
    theirs = result.logits[:, : ours.shape[1]].float()
    error = float((ours - theirs).abs().max() / theirs.abs().max())
    if not error <= max(1e-4, 4 * torch.finfo(model.dtype).eps):
        raise UserError(
            f"The unembedding times the last hidden state differs from this model's logits by {error:.2g} "
            "of their size, so the method does not apply to its head. Give another model."
        )
    return error
