"""Continues prompts greedily, each with its own steering vector."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import takewhile
from typing import Any

import torch
from transformers import GenerationConfig, LogitsProcessorList, StoppingCriteria, StoppingCriteriaList

from isogloss.errors import UserError
from isogloss.model.architecture import position_count
from isogloss.model.batches import batch_factor, in_batches
from isogloss.model.forward import require_finite
from isogloss.model.hooks import pushed, require_pushable
from isogloss.model.prefixes import SHORTEST_PREFIX, cache_keyword, common_start, lend, read_prefix
from isogloss.model.prompts import Prompt, Tokens
from isogloss.model.self_checks import (
    agree,
    holds,
    once_per_model,
    possible_tokens,
    probe_tokens,
    refusal,
    refusing,
)
from isogloss.model.token_ids import config_ends

_GENERATED_AT_ONCE = 64  # on a CPU
_FEWEST_SHARING = 8
_STEPS_BETWEEN_ASKING = 8
_CHECKED_STEPS = 2  # the first step reads the prompt, and the second uses the cache


class _LayerPushes:
    """Steers one layer with a vector for each row, so that a batch can mix methods, layers and strengths."""

    def __init__(self, prompts: Sequence[Prompt], layer: int | None, device: torch.device) -> None:
        own = {row: p for row, p in enumerate(prompts) if p.push is not None and p.layer == layer}
        pushes = torch.stack([torch.from_numpy(each.push).float() for each in own.values()])
        self._pushes = torch.zeros(len(prompts), 1, pushes.shape[1], device=device)
        self._pushes[list(own), 0] = pushes.to(device)
        self._answer_only = [row for row, each in own.items() if each.answer_only]
        self._keeping_norm = [row for row, each in own.items() if each.keeps_norm]
        self._passes = 0

    def __call__(self, states: torch.Tensor) -> torch.Tensor:
        self._passes += 1  # the answer grows by one position in each pass
        moved = states + self._pushes.to(states)
        if rows := self._keeping_norm:
            before, after = (each[rows].float().norm(dim=-1, keepdim=True) for each in (states, moved))
            moved[rows] = (moved[rows] * (before / after)).to(moved)
        if rows := self._answer_only:
            moved[rows, : -self._passes] = states[rows, : -self._passes]
        return moved


def _pushing(model: Any, prompts: Sequence[Prompt]) -> AbstractContextManager[None]:
    layers = {each.layer for each in prompts if each.push is not None}
    return pushed(model, {layer: _LayerPushes(prompts, layer, model.device) for layer in layers})


def _push_on_prefix(prompt: Prompt) -> tuple[int, bytes, bool] | None:
    if prompt.push is None or prompt.layer is None or prompt.answer_only:
        return None
    return prompt.layer, prompt.push.tobytes(), prompt.keeps_norm


def _is_worth_sharing(prompts: Sequence[Prompt]) -> bool:
    start, distinct = common_start(each.tokens[:-1] for each in prompts), set(map(_push_on_prefix, prompts))
    return len(start) >= SHORTEST_PREFIX and len(prompts) >= _FEWEST_SHARING * len(distinct)


def _shared_start(model: Any, prompts: Sequence[Prompt]) -> Callable[[Sequence[Prompt]], Any] | None:
    """Read the tokens that all prompts start with once, such as a chat template's preamble.

    Return a function that gives a batch its KV cache of those tokens, or None if they cannot be cached.
    """
    start = common_start(each.tokens[:-1] for each in prompts)
    distinct = {_push_on_prefix(each): each for each in prompts}
    try:
        with _pushing(model, [each if key else each._replace(push=None) for key, each in distinct.items()]):
            prefix = read_prefix(model, start, len(distinct))
    except torch.OutOfMemoryError:
        return None
    if prefix is None:
        return None
    rows = {key: row for row, key in enumerate(distinct)}

    def cache_for(batch: Sequence[Prompt]) -> Any:
        longest = max(len(each.tokens) for each in batch)
        return lend(
            prefix,
            [rows[_push_on_prefix(each)] for each in batch],
            [longest - len(each.tokens) for each in batch],
        )

    return cache_for


def require_room(model: Any, prompts: Sequence[Prompt], new_tokens: int) -> None:
    positions = position_count(model)
    if 0 < positions < (longest := max(len(each.tokens) for each in prompts)) + new_tokens:
        raise UserError(
            f"A prompt of {longest:,} tokens and {new_tokens} new ones do not fit the model's {positions:,} "
            "positions. Shorten the prompt, or ask for fewer tokens."
        )


def _require_logits(_head: Any, _states: Any, logits: torch.Tensor) -> None:
    """Stop on NaN logits, from which greedy decoding would make text that counts as a steering failure."""
    require_finite(logits[:, -1].amax())


class _Finished(StoppingCriteria):
    """Stops each row whose new tokens `is_finished` accepts, and records its length at that point."""

    def __init__(self, is_finished: Callable[[Tokens], bool], start: int, ends: Sequence[int]) -> None:
        self._is_finished, self._start, self._ends = is_finished, start, set(ends)
        self.lengths: dict[int, int] = {}

    def __call__(self, input_ids: Any, scores: Any, **_: Any) -> Any:
        new = input_ids[:, self._start :]
        if new.shape[1] % _STEPS_BETWEEN_ASKING == 0:
            for row, tokens in enumerate(new.tolist()):
                if (
                    row not in self.lengths
                    and self._ends.isdisjoint(tokens)
                    and self._is_finished(tuple(tokens))
                ):
                    self.lengths[row] = len(tokens)
        return torch.tensor([row in self.lengths for row in range(len(new))], device=new.device)


def _decode_greedily(model: Any, new_tokens: int, size: int, ends: Sequence[int] = ()) -> None:
    # Replace the whole config, because the checkpoint's own may turn on sampling or a repetition penalty.
    model.generation_config = GenerationConfig(
        max_new_tokens=new_tokens,
        do_sample=False,
        use_cache=True,
        eos_token_id=list(ends) or None,
        pad_token_id=ends[0] if ends else 0,
        suppress_tokens=list(range(size, len(model.get_output_embeddings().weight))) or None,
    )


def _generate(model: Any, batch: Sequence[Prompt], cache_for: Any, **options: Any) -> list[list[int]]:
    """Return each row's new tokens, with the padding after its end."""
    longest = max(len(each.tokens) for each in batch)
    # Padding goes on the left here, and `generate` takes the positions from the mask.
    ids = [each.tokens[:1] * (longest - len(each.tokens)) + each.tokens for each in batch]
    mask = [[int(place >= longest - len(each.tokens)) for place in range(longest)] for each in batch]
    with _pushing(model, batch), model.get_output_embeddings().register_forward_hook(_require_logits):
        rows = model.generate(
            torch.tensor(ids, device=model.device),
            attention_mask=torch.tensor(mask, device=model.device),
            **({cache_keyword(model): cache_for(batch)} if cache_for else {}),
            **options,
        )
    new: list[list[int]] = rows[:, longest:].tolist()
    return new


def _probe_prompts(model: Any) -> list[Prompt]:
    """Return two prompts that start alike. The second is padded in a batch."""
    start = probe_tokens(model, 5)
    return [Prompt(start + probe_tokens(model, *rest), None, None) for rest in ((5, 5), (1, 10))]


def _forced_logits(model: Any, size: int, generate: Callable[..., Any]) -> torch.Tensor:
    """Return the logits (rows, steps, size) of a few steps. Tokens are forced, so near ties do no harm."""
    seen, dictated = [], probe_tokens(model, _CHECKED_STEPS, 11)

    def dictate(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        seen.append(scores[:, :size].clone())
        forced = torch.full_like(scores, -torch.inf)
        forced[:, dictated[len(seen) - 1]] = 0
        return forced

    _decode_greedily(model, _CHECKED_STEPS, size)
    generate(logits_processor=LogitsProcessorList([dictate]))
    return torch.stack(seen, dim=1)


@once_per_model
def _own_logits(model: Any, size: int) -> torch.Tensor:
    """Return what transformers' `generate` gives for each probe prompt alone."""
    rows = []
    with refusing("generation", "transformers' own `generate`"):
        for prompt in _probe_prompts(model):
            ids = torch.tensor([prompt.tokens], device=model.device)
            rows.append(
                _forced_logits(model, size, partial(model.generate, ids, attention_mask=torch.ones_like(ids)))
            )
    require_finite(*(each.amax(dim=-1) for each in rows))
    return torch.cat(rows).cpu()


@once_per_model
def _generates_alike(model: Any, size: int, batched: bool, shared: bool) -> bool:
    """Run the generation check: return whether this mode of generating matches transformers' own logits."""
    own, prompts = _own_logits(model, size), _probe_prompts(model)

    def compare() -> bool:
        cache_for = _shared_start(model, prompts) if shared else None
        batches = [prompts] if batched else [[each] for each in prompts]
        ours = torch.cat(
            [_forced_logits(model, size, partial(_generate, model, each, cache_for)) for each in batches]
        )
        possible = possible_tokens(own, model.dtype)
        return agree(ours.cpu()[..., possible], own[..., possible], model.dtype)

    way = "a shared start" if shared else "a batch" if batched else "a single prompt"
    return holds(compare, f"generating from {way} {{}}, so it is not done.")


def _checked_way(model: Any, size: int, prompts: Sequence[Prompt], at_once: int) -> tuple[int, bool]:
    """Return the batch size and whether to share the prompts' start, for the fastest mode that passes."""
    if _is_worth_sharing(prompts) and _generates_alike(model, size, True, True):
        return at_once, True
    if min(at_once, len(prompts)) > 1 and _generates_alike(model, size, True, False):
        return at_once, False
    if _generates_alike(model, size, False, False):
        return 1, False
    raise refusal(
        "generation", "even one prompt at a time is not continued as by transformers' own `generate`"
    )


def continue_prompts(
    model: Any,
    prompts: Sequence[Prompt],
    new_tokens: int,
    size: int,
    special: Sequence[int] = (),
    at_once: int | None = None,
    is_finished: Callable[[Tokens], bool] | None = None,
) -> list[Tokens]:
    """Return each prompt's new tokens, up to the end of its text. `size` is the size of the vocabulary.

    Any `special` token also ends a text, because a chat model's config names only the end of a turn.
    `is_finished` is called on each text's new tokens every 8 steps, and ends the text if it returns True.
    """
    if not prompts:
        return []
    ends = sorted({*special, *config_ends(model.config)})
    require_pushable(model, (each.layer for each in prompts if each.push is not None))
    longest = max(len(each.tokens) for each in prompts) + new_tokens
    at_once = at_once or _GENERATED_AT_ONCE * batch_factor(model, _GENERATED_AT_ONCE * longest)
    at_once, is_shared = _checked_way(model, size, prompts, at_once)
    _decode_greedily(model, new_tokens, size, ends)
    cache_for = _shared_start(model, prompts) if is_shared else None

    def generate(batch: Sequence[Prompt]) -> list[Tokens]:
        longest = max(len(each.tokens) for each in batch)
        finished = _Finished(is_finished, longest, ends) if is_finished else None
        stopping = StoppingCriteriaList([finished] if finished else [])
        rows = _generate(model, batch, cache_for, stopping_criteria=stopping)
        lengths = finished.lengths if finished else {}
        return [
            tuple(takewhile(lambda token: token not in ends, tokens[: lengths.get(row)]))
            for row, tokens in enumerate(rows)
        ]

    order = sorted(range(len(prompts)), key=lambda place: -len(prompts[place].tokens))
    made = in_batches([prompts[place] for place in order], at_once, generate)
    continued = dict(zip(order, made, strict=True))
    return [continued[place] for place in range(len(prompts))]
