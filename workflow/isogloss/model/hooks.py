"""Hooks that read or steer a model's hidden states inside a `with` block."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from itertools import pairwise, takewhile
from typing import Any, NamedTuple, cast

import torch

from isogloss.model.self_checks import once_per_model, probe_tokens, refusal, refusing

Change = Callable[[torch.Tensor], torch.Tensor]  # of states (batch, positions, width)


_PROBE_LENGTH = 6
_SAME_DIRECTION = 0.999
_NO_DEPTHS = "Set `generation: {depths: []}` to steer only its last hidden state."


class _Call(NamedTuple):
    block: str  # the module's name
    entered: Any
    left: Any


def _states_in(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    return arguments[0] if arguments else keywords.get("hidden_states")


def _without_logits(model: Any) -> AbstractContextManager[Any]:
    """Pass no positions to the head, which saves computing logits that nothing reads."""
    head: torch.nn.Module = model.get_output_embeddings()
    return head.register_forward_pre_hook(lambda _, given: (given[0][:, :0],))


def _probe(model: Any) -> Sequence[torch.Tensor]:
    """Return the states that the model reports for one short text."""
    ids = torch.tensor([probe_tokens(model, _PROBE_LENGTH)], device=model.device)
    with _without_logits(model), refusing("forward", "a pass over a short text"):
        output = model(input_ids=ids, attention_mask=torch.ones_like(ids), output_hidden_states=True)
    if not (output.hidden_states and all(isinstance(each, torch.Tensor) for each in output.hidden_states)):
        raise refusal("forward", "it does not report one state for each layer")
    return cast(Sequence[torch.Tensor], output.hidden_states)


def module_lists(model: Any) -> dict[str, torch.nn.ModuleList]:
    """Return the model's lists of modules by name, the one with the most parameters first."""
    lists = [(name, each) for name, each in model.named_modules() if isinstance(each, torch.nn.ModuleList)]
    return dict(sorted(lists, key=lambda pair: -sum(part.numel() for part in pair[1].parameters())))


def _is_stream(calls: Sequence[_Call], shape: torch.Size) -> bool:
    """Return whether each block's output is the next one's input, up to scale, since RWKV halves it."""
    if not all(getattr(each.entered, "shape", None) == shape for each in calls):
        return False
    for call, following in pairwise(calls):
        if getattr(call.left, "shape", None) != shape:
            return False
        left, entered = (each.flatten().double().cpu() for each in (call.left, following.entered))
        if torch.cosine_similarity(left, entered, dim=0) < _SAME_DIRECTION:
            return False
    return True


@once_per_model
def block_names(model: Any) -> tuple[str, ...]:
    """Return the name of the block that each layer's state enters, or () if the model has no such list.

    The blocks are found by running a short text. The config is not enough: in Llama 3.2 Vision, for example,
    text skips some blocks.
    """
    calls: dict[str, list[_Call]] = {}

    def keep(own: list[_Call], name: str, _: Any, arguments: Any, keywords: Any, output: Any) -> None:
        left = output[0] if isinstance(output, tuple | list) and output else output
        own.append(_Call(name, _states_in(arguments, keywords), left))

    with ExitStack() as hooks:
        for name, blocks in module_lists(model).items():
            for index, block in enumerate(blocks):
                if block is not None:
                    hook = partial(keep, calls.setdefault(name, []), f"{name}.{index}")
                    hooks.enter_context(block.register_forward_hook(hook, with_kwargs=True))
        reported = _probe(model)
    for own in calls.values():
        # Some models, such as Mamba, report their states from after the first layer.
        if own and len(own) == len(reported) - 1 and _is_stream(own, reported[0].shape):
            return tuple(each.block for each in own)
    return ()


@contextmanager
def layer_inputs(model: Any) -> Iterator[list[Any]]:
    """Collect each block's input, which is where `pushed` adds a steering vector."""
    entered: list[Any] = []

    def keep(_: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        entered.append(_states_in(arguments, keywords))

    with ExitStack() as hooks:
        for block in {model.get_submodule(name) for name in block_names(model)}:
            hooks.enter_context(block.register_forward_pre_hook(keep, with_kwargs=True))
        yield entered


def layer_states(reported: Sequence[torch.Tensor], entered: Sequence[Any]) -> Iterator[torch.Tensor]:
    """Yield the states after 0, 1, … layers, even for models such as Mamba that do not report layer 0."""
    shape = reported[0].shape
    if len(entered) == len(reported) - 1 and all(getattr(each, "shape", None) == shape for each in entered):
        reported = [*entered, reported[-1]]
    # Some models narrow their last state or pool positions, so stop at the first change of shape.
    return takewhile(lambda each: each.shape == shape, reported)


def every_layer(model: Any, ids: torch.Tensor, mask: torch.Tensor) -> list[torch.Tensor]:
    """Run one batch without logits, and return each layer's states as (texts, positions, width)."""
    with _without_logits(model), layer_inputs(model) as entered:
        output = model(input_ids=ids, attention_mask=mask, output_hidden_states=True)
    return list(layer_states(output.hidden_states, entered))


def _apply(
    push: torch.Tensor | Change, _: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    states = _states_in(arguments, keywords)
    moved = states + push.to(states) if isinstance(push, torch.Tensor) else push(states)
    if arguments:
        return (moved, *arguments[1:]), keywords
    return arguments, keywords | {"hidden_states": moved}


@contextmanager
def _hooked(model: Any, pushes: Mapping[int | None, torch.Tensor | Change]) -> Iterator[None]:
    with ExitStack() as hooks:
        for layer, push in pushes.items():
            head = model.get_output_embeddings()
            module = head if layer is None else model.get_submodule(block_names(model)[layer])
            hooks.enter_context(module.register_forward_pre_hook(partial(_apply, push), with_kwargs=True))
        yield


@once_per_model
def layer_fault(model: Any) -> str | None:
    """Return why a vector added at some layer would not be in the state that is read there, or None."""
    if not (names := block_names(model)):
        return "its states do not pass through a list of blocks, so there is nowhere to steer them"
    if len({model.get_submodule(name) for name in names}) < len(names):
        return "several of its layers share one block, so steering one would also steer the others"
    moved: dict[int, torch.Tensor] = {}

    def push(layer: int, states: torch.Tensor) -> torch.Tensor:
        moved[layer] = states + 0.1 * states.roll(1, dims=-1)
        return moved[layer].clone()

    with (
        _hooked(model, {layer: partial(push, layer) for layer in range(len(names))}),
        layer_inputs(model) as entered,
    ):
        read = list(layer_states(_probe(model), entered))
    for layer in range(len(names)):
        if (
            layer not in moved
            or layer >= len(read)
            or not torch.allclose(read[layer], moved[layer], 0, 0, True)
        ):
            return f"a vector added at layer {layer} is not in the state that is read there"
    return None


def require_pushable(model: Any, layers: Iterable[int | None]) -> None:
    if set(layers) - {None} and (fault := layer_fault(model)):
        raise refusal("layer", fault, _NO_DEPTHS)


@contextmanager
def pushed(model: Any, pushes: Mapping[int | None, torch.Tensor | Change]) -> Iterator[None]:
    """Steer the model: at each given layer, add a vector at every position or apply a function.

    Layer n is the residual stream after n blocks, and None is the last hidden state λ. The hooks act on
    inputs, which are tensors in every version of transformers, whereas a block's output may be a tuple.
    """
    require_pushable(model, pushes)
    with _hooked(model, pushes):
        yield
