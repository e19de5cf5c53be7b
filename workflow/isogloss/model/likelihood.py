"""Scores continuations by their likelihood under the unsteered model."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any

import torch

from isogloss.model.batches import batch_factor, in_batches, right_padded
from isogloss.model.forward import require_finite
from isogloss.model.prefixes import SHORTEST_PREFIX, cache_keyword, common_start, lend, read_prefix
from isogloss.model.prompts import Tokens
from isogloss.model.self_checks import (
    agree,
    holds,
    once_per_model,
    possible_tokens,
    probe_tokens,
    refusal,
    refusing,
)

_SCORED_AT_ONCE = 16  # on a CPU
_TOKENS_TO_A_LOGIT = 4  # one token's logits take about as much memory as this many tokens' states


def _predictions(model: Any, size: int, prefix: Any, batch: Sequence[tuple[Tokens, Tokens]]) -> torch.Tensor:
    """Return the new tokens' logits: (tokens, size). `prefix` caches their prompt, less its last token."""
    known = len(batch[0][0]) - 1 if prefix else 0
    ids, mask = right_padded([prompt + new[:-1] for prompt, new in batch], model.device)
    stops, places = mask.sum(dim=1, keepdim=True), torch.arange(ids.shape[1]).to(ids)
    counts = [len(new) for _, new in batch]
    predicting = ((places < stops) & (places >= stops - ids.new_tensor(counts)[:, None]))[:, known:]
    cached = {cache_keyword(model): lend(prefix, [0] * len(batch)), "use_cache": True} if prefix else {}
    with model.get_output_embeddings().register_forward_pre_hook(
        lambda _, states: states[0][predicting.to(states[0].device)][None]
    ):
        output = model(input_ids=ids[:, known:], attention_mask=mask, **cached)
    logits: torch.Tensor = output.logits[0, :, :size].float()
    return logits


def _probe_texts(model: Any) -> list[tuple[Tokens, Tokens]]:
    """Return two continuations of one prompt. The second is padded in a batch."""
    return [(probe_tokens(model, 4), probe_tokens(model, *new)) for new in ((6, 4), (2, 10))]


@once_per_model
def _own_predictions(model: Any, size: int) -> torch.Tensor:
    prompt, new = _probe_texts(model)[1]
    ids = torch.tensor([prompt + new[:-1]], device=model.device)
    with refusing("likelihood", "a pass over a short text"):
        logits: torch.Tensor = model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits
    require_finite(logits.amax(dim=-1))
    return logits[0, -len(new) :, :size].float().cpu()


@once_per_model
def _scores_alike(model: Any, size: int, batched: bool, shared: bool) -> bool:
    """Run the likelihood check: return whether this mode of scoring gives a text the logits it has alone."""
    own, texts = _own_predictions(model, size), _probe_texts(model)

    def compare() -> bool:
        prompt, prefix = texts[0][0], None
        if shared and (begun := read_prefix(model, prompt[:1])):
            prefix = read_prefix(model, prompt[:-1], begun=begun)
        ours = _predictions(model, size, prefix, texts if batched else texts[1:])[-len(own) :].cpu()
        possible = possible_tokens(own, model.dtype)
        return agree(ours[:, possible], own[:, possible], model.dtype)

    way = "a shared prompt" if shared else "a batch" if batched else "a single text"
    return holds(compare, f"scoring {way} {{}}, so it is not done.")


def _score(model: Any, size: int, prefix: Any, batch: Sequence[tuple[Tokens, Tokens]]) -> list[float]:
    """Return each continuation's mean log probability."""
    logits, counts = _predictions(model, size, prefix, batch), [len(new) for _, new in batch]
    wanted = torch.tensor([token for _, new in batch for token in new], device=logits.device)
    losses = torch.nn.functional.cross_entropy(logits, wanted, reduction="none")
    return [-float(each.mean()) for each in losses.split(counts)]


def log_likelihoods(model: Any, texts: Sequence[tuple[Tokens, Tokens]], size: int) -> list[float | None]:
    """Return each (prompt, continuation)'s mean log probability per token, or None if it is empty."""
    scores: dict[tuple[Tokens, Tokens], float] = {}

    def score(own: list[tuple[Tokens, Tokens]], prefix: Any, is_batched: bool = True) -> None:
        own.sort(key=lambda text: -len(text[0] + text[1]))
        tokens = _SCORED_AT_ONCE * _TOKENS_TO_A_LOGIT * len(own[0][0] + own[0][1])
        at_once = _SCORED_AT_ONCE * batch_factor(model, tokens) if is_batched else 1
        found = in_batches(own, at_once, partial(_score, model, size, prefix))
        scores.update(zip(own, found, strict=True))

    distinct = sorted({text for text in texts if text[1]})
    groups = ((prompt, list(group)) for prompt, group in groupby(distinct, lambda text: text[0]))
    sharing = [(prompt, own) for prompt, own in groups if len(own) > 1 and len(prompt) > SHORTEST_PREFIX]
    if sharing and _scores_alike(model, size, True, True):
        start = common_start(prompt[:-2] for prompt, _ in distinct)
        begun = read_prefix(model, start) if len(start) >= SHORTEST_PREFIX else None
        for prompt, own in sharing:
            if (prefix := read_prefix(model, prompt[:-1], begun=begun)) is None:
                break
            score(own, prefix)
    if rest := [text for text in distinct if text not in scores]:
        is_batched = len(rest) > 1 and _scores_alike(model, size, True, False)
        if not (is_batched or _scores_alike(model, size, False, False)):
            raise refusal("likelihood", "even one text at a time is not scored by the model's own logits")
        score(rest, None, is_batched)
    return [scores.get(text) for text in texts]
