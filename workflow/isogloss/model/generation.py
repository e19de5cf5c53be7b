"""Greedy continuations under pushes, and their likelihood under the unsteered model."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

import torch
from transformers import GenerationConfig

from isogloss.geometry.arrays import Floats
from isogloss.model.hooks import pushed

Item = TypeVar("Item")
Result = TypeVar("Result")
Tokens = tuple[int, ...]

_GENERATED_AT_ONCE = 64
_SCORED_AT_ONCE = 16  # each has logits for all its new tokens


class Prompt(NamedTuple):
    tokens: Tokens
    layer: int | None  # None for the last state
    push: Floats | None


def _in_batches(
    items: Sequence[Item], size: int, work: Callable[[Sequence[Item]], list[Result]]
) -> list[Result]:
    """Batches shrink to fit a GPU."""
    results: list[Result] = []
    while len(results) < len(items):
        try:
            results += work(items[len(results) : len(results) + size])
        except torch.OutOfMemoryError:
            if size == 1:
                raise
            size //= 2
    return results


def _pushes_by_layer(prompts: Sequence[Prompt]) -> dict[int | None, torch.Tensor]:
    """Each row has its own push, so that one batch serves all methods, layers and strengths."""
    pushes: dict[int | None, torch.Tensor] = {}
    for row, (_, layer, push) in enumerate(prompts):
        if push is not None:
            pushes.setdefault(layer, torch.zeros(len(prompts), 1, len(push)))[row, 0] = torch.from_numpy(push)
    return pushes


def continue_prompts(
    model: Any,
    prompts: Sequence[Prompt],
    new_tokens: int,
    size: int,
    special: Sequence[int] = (),
    at_once: int = _GENERATED_AT_ONCE,
) -> list[Tokens]:
    """Each prompt's new tokens, up to the end of the text. `size` is that of the vocabulary.

    Any `special` token ends a text too: a chat model's config names the end of a turn, not of a document.
    """
    named = getattr(model.config.get_text_config(), "eos_token_id", None)
    ends = sorted({*special, *torch.tensor([] if named is None else named).flatten().tolist()})
    # Replaced whole: the checkpoint's own may turn on sampling or a repetition penalty.
    model.generation_config = GenerationConfig(
        max_new_tokens=new_tokens,
        do_sample=False,
        use_cache=True,
        eos_token_id=ends or None,
        pad_token_id=ends[0] if ends else 0,
        suppress_tokens=list(range(size, len(model.get_output_embeddings().weight))) or None,
    )

    def generate(batch: Sequence[Prompt]) -> list[Tokens]:
        longest = max(len(each.tokens) for each in batch)
        # Padding goes on the left here, and `generate` takes the positions from the mask.
        ids = [each.tokens[:1] * (longest - len(each.tokens)) + each.tokens for each in batch]
        mask = [[int(place >= longest - len(each.tokens)) for place in range(longest)] for each in batch]
        with pushed(model, {layer: push.to(model.device) for layer, push in _pushes_by_layer(batch).items()}):
            rows = model.generate(
                torch.tensor(ids, device=model.device), attention_mask=torch.tensor(mask, device=model.device)
            )
        return [tuple(takewhile(lambda token: token not in ends, row)) for row in rows[:, longest:].tolist()]

    order = sorted(range(len(prompts)), key=lambda place: -len(prompts[place].tokens))
    continued = dict(
        zip(order, _in_batches([prompts[place] for place in order], at_once, generate), strict=True)
    )
    return [continued[place] for place in range(len(prompts))]


def log_likelihoods(model: Any, texts: Sequence[tuple[Tokens, Tokens]], size: int) -> list[float | None]:
    """For each (prompt, continuation), the continuation's mean log probability a token."""

    def score(batch: Sequence[tuple[Tokens, Tokens]]) -> list[float]:
        whole = [prompt + new[:-1] for prompt, new in batch]
        longest, counts = max(map(len, whole)), [len(new) for _, new in batch]
        ids = torch.tensor([each + each[-1:] * (longest - len(each)) for each in whole], device=model.device)
        stops, places = ids.new_tensor([len(each) for each in whole])[:, None], torch.arange(longest).to(ids)
        predicting = (places < stops) & (places >= stops - ids.new_tensor(counts)[:, None])
        with model.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0][predicting.to(states[0].device)][None]
        ):
            logits = model(input_ids=ids, attention_mask=(places < stops).long()).logits[0, :, :size]
        wanted = ids.new_tensor([token for _, new in batch for token in new])
        losses = torch.nn.functional.cross_entropy(logits.float(), wanted.to(logits.device), reduction="none")
        return [-float(each.mean()) for each in losses.split(counts)]

    distinct = sorted({text for text in texts if text[1]}, key=lambda text: (-len(text[0] + text[1]), text))
    scores = dict(zip(distinct, _in_batches(distinct, _SCORED_AT_ONCE, score), strict=True))
    return [scores.get(text) for text in texts]
