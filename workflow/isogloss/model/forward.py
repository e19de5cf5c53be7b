"""Forward passes: the state λ(x) of each context, and how the model turns a state into logits."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from isogloss.errors import UserError
from isogloss.geometry.head import Head
from isogloss.model.architecture import OFFLINE, model_class, position_count, read_config, require_runnable
from isogloss.model.checkpoint import ADAPTER_CONFIG, local_files
from isogloss.model.device import choose_devices
from isogloss.model.hooks import block_names, layer_inputs, layer_states
from isogloss.model.inspection import require_none_missing
from isogloss.model.placement import device_map
from isogloss.model.self_checks import agree, holds, once_per_model, probe_tokens, refusing
from isogloss.model.unembedding import capped, uncapped_logits
from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint

# A context's token ids, and the position at which the model is read.
Encoded = tuple[list[int], int]

BATCH_TOKENS = 1024
_LONGEST_CONTEXT = 256
_SATURATING = 1e9  # far beyond any soft cap


@dataclass(frozen=True)
class Pass:
    states: torch.Tensor  # (contexts, width), float32
    logits: torch.Tensor  # (contexts, rows), the model's own, if asked for
    layers: torch.Tensor  # (layers + 1, contexts, hidden width), float32, from the embedding up


@contextmanager
def _without_adapter(folder: Path) -> Iterator[Path]:
    """Merging can leave an adapter's config behind, and transformers would look for its weights."""
    if not (folder / ADAPTER_CONFIG).exists():
        yield folder
        return
    with TemporaryDirectory() as view:
        for name in set(local_files(folder)) - {ADAPTER_CONFIG}:
            Path(view, name).symlink_to((folder / name).resolve())
        yield Path(view)


def load_model(
    folder: Path, precision: str, devices: torch.device | Sequence[torch.device], adapter: Path | None = None
) -> Any:
    """Straight onto the devices, with the adapter merged in."""
    config, dtype = read_config(folder), getattr(torch, precision)
    require_runnable(folder, config)
    with _without_adapter(folder) as files:
        model, report = model_class(config).from_pretrained(
            files,
            dtype=dtype,
            device_map=device_map(folder, dtype, [devices] if isinstance(devices, torch.device) else devices),
            use_safetensors=True,
            output_loading_info=True,
            # Some fused attention kernels leave out the soft cap on attention logits, silently.
            attn_implementation="eager",
            **OFFLINE,
        )
    require_none_missing(folder, report["missing_keys"])
    if adapter:
        from isogloss.model.adapter import merge_adapter

        model = merge_adapter(model, adapter)
    model.config.get_text_config().use_cache = False
    return model.eval().requires_grad_(False)


def load_for_step(step: Step) -> Any:
    """Return the step's `checkpoint` in its `precision`, on the devices that its options choose.

    Later jobs may get the same object, so a step must leave it as it is.
    """
    checkpoint, devices = Checkpoint.read(step.inputs["checkpoint"]), choose_devices(step.options, step.facts)
    precision = step.settings["precision"]
    load = partial(load_model, checkpoint.weights.folder(), precision, devices, checkpoint.adapter)
    return step.loaded(step, repr((checkpoint, precision, devices)), load)


def token_limit(model: Any, longest: int = _LONGEST_CONTEXT) -> int:
    """RoBERTa-like models spend two of their positions on padding."""
    positions = position_count(model)
    return min(longest, positions - 2) if positions > 0 else longest


def length_batches(lengths: Sequence[int], batch_tokens: int) -> Iterator[list[int]]:
    """Indices, longest first, in batches of at most `batch_tokens` with at most a tenth of it padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch:
            computed = lengths[batch[0]] * (len(batch) + 1)
            if computed > batch_tokens or sum(lengths[i] for i in [*batch, index]) < 0.9 * computed:
                yield batch
                batch = []
        batch.append(index)
    if batch:
        yield batch


def right_padded(texts: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Return a batch's token ids and attention mask, both (texts, longest)."""
    longest = max(map(len, texts))
    # Padding goes on the right, where it moves no position. It is masked, so any id will do.
    ids = [[*text, *[text[-1]] * (longest - len(text))] for text in texts]
    mask = [[int(place < len(text)) for place in range(longest)] for text in texts]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


def forward(model: Any, contexts: Sequence[Encoded], with_logits: bool = True) -> Pass:
    """Run one batch. A hook keeps one state of each context, and hands the unembedding that, or nothing."""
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
    # Layers and head may be on several cards. All that is read of them comes to the first.
    layers = torch.stack(
        [each[read].to(model.device) for each in layer_states(output.hidden_states, entered)]
    )
    return Pass(kept[0].to(model.device).float(), output.logits.flatten(1).to(model.device), layers.float())


def require_finite(*states: torch.Tensor) -> None:
    if not all(each.isfinite().all() for each in states):
        raise UserError("The model's states overflowed. Set the model's `precision` to float32.")


@once_per_model
def pads_safely(model: Any) -> bool:
    """The batch check of states: whether a text that is padded on the right has those that it has alone."""
    long, short = ((list(ids), len(ids) - 1) for ids in (probe_tokens(model, 12), probe_tokens(model, 6, 12)))
    with refusing("forward", "reading the states of a short text"):
        alone = forward(model, [short], with_logits=False)
    require_finite(alone.states, alone.layers)

    def compare() -> bool:
        padded = forward(model, [long, short], with_logits=False)
        pairs = ((padded.states[1:], alone.states), (padded.layers[:, 1:], alone.layers))
        return all(agree(ours, theirs, model.dtype) for ours, theirs in pairs)

    return holds(compare, "a batch {}, so states are read one text at a time.")


def _passes(model: Any, contexts: Sequence[Encoded], batch_tokens: int) -> Iterator[tuple[list[int], Pass]]:
    """Each batch's indices and result. Batches shrink to fit a GPU."""
    waiting = set(range(len(contexts)))
    if len(contexts) > 1 and not pads_safely(model):
        batch_tokens = 1
    while waiting:
        order = sorted(waiting)
        for places in length_batches([len(contexts[index][0]) for index in order], batch_tokens):
            batch = [order[place] for place in places]
            try:
                result = forward(model, [contexts[index] for index in batch], with_logits=False)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                batch_tokens = sum(len(contexts[index][0]) for index in batch) // 2
                break
            require_finite(result.states, result.layers)
            waiting -= set(batch)
            yield batch, result


def states_by_layer(
    model: Any, contexts: Sequence[Encoded], layered: int, batch_tokens: int = BATCH_TOKENS
) -> tuple[torch.Tensor, torch.Tensor]:
    """λ(x) (contexts, width), and the first `layered` at every layer (layers + 1, layered, width)."""
    states = torch.empty(len(contexts), model.get_output_embeddings().weight.shape[1], device=model.device)
    layers = torch.empty(0)
    for batch, result in _passes(model, contexts, batch_tokens):
        states[batch] = result.states
        if not len(layers):
            layers = torch.empty(len(result.layers), min(layered, len(contexts)), result.layers.shape[2])
        kept = [place for place, index in enumerate(batch) if index < layered]
        layers[:, [batch[place] for place in kept]] = result.layers[:, kept].cpu()
    return states, layers


def context_states(model: Any, contexts: Sequence[Encoded], batch_tokens: int = BATCH_TOKENS) -> torch.Tensor:
    """λ(x) for each context, in their order: (contexts, width), float32."""
    return states_by_layer(model, contexts, 0, batch_tokens)[0]


def measure_head(model: Any, context: Encoded, size: int) -> Head:
    """The scale, offset and soft cap, from the logits that the model returns for known products γλ."""
    head = model.get_output_embeddings()
    known = torch.tensor([0, 1, _SATURATING], dtype=torch.float64, device=model.device)

    def substitute(_: Any, __: Any, output: torch.Tensor) -> torch.Tensor:
        return known.to(output.device)[:, None, None].expand(output.shape).clone()

    block_names(model)  # its pass must not meet the substitute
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
    """Stops unless γλ, with the extracted γ, gives the model's own logits. Returns the relative error."""
    with refusing("head", "reading its logits"):
        result = forward(model, contexts if pads_safely(model) else contexts[:1])
    ours = capped(uncapped_logits(head, matrix, result.states), head.cap)
    theirs = result.logits[:, : ours.shape[1]].float()
    error = float((ours - theirs).abs().max() / theirs.abs().max())
    if not error <= max(1e-4, 4 * torch.finfo(model.dtype).eps):
        raise UserError(
            f"The unembedding times the last state misses this model's logits by {error:.2g} of their "
            "size, so the method does not apply to its head. Give another model."
        )
    return error
