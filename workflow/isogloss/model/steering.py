"""Measures what a steering vector does to one language's contexts, at each strength."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import Head, logit_shift
from isogloss.model.sweep import rank, sweep
from isogloss.model.unembedding import project, read_unembedding, uncapped_logits
from isogloss.storage.states import KEPT_LOGIT_BYTES, States
from isogloss.store.hashes import bytes_hash, content_hash

_RECENT: dict[object, torch.Tensor] = {}  # a cache of base logits, with the most recently used last


@dataclass(frozen=True)
class Effects:
    means: dict[str, Floats]  # by column of the steering table, each (alphas,)
    log_ratios: Floats  # (alphas, contexts): of the steered normaliser to the unsteered one
    top_tokens: Ints  # (alphas, ranked contexts, k)
    top_probabilities: Floats


def push_products(unembedding: Path, size: int, push: Floats, device: torch.device) -> torch.Tensor:
    """Return γ(y)·λ̄ for the first `size` rows, in float64."""
    return project(read_unembedding(unembedding)[:size], torch.from_numpy(push)[None].to(device))[0]


def base_logits(unembedding: Path, states: States, count: int, device: torch.device) -> torch.Tensor:
    """Return the first `count` contexts' logits before any cap, on the CPU: (contexts, vocabulary).

    A worker on the CPU keeps the last ones for the language's other sweeps, so they must only be read.
    """
    last, head = states.last[:count], states.head
    made_of = (
        content_hash(unembedding),
        bytes_hash(last.tobytes() + head.offset.tobytes()),
        head.scale,
        device,
    )
    if (logits := _RECENT.pop(made_of, None)) is None:
        logits = uncapped_logits(head, read_unembedding(unembedding), torch.from_numpy(last).to(device)).cpu()
    if device.type == "cpu":
        _RECENT[made_of] = logits
    while sum(each.nbytes for each in _RECENT.values()) > KEPT_LOGIT_BYTES:
        del _RECENT[next(iter(_RECENT))]
    return logits


def measure_push(
    base: torch.Tensor,
    head: Head,
    products: torch.Tensor,
    pairs: Ints,
    alphas: Sequence[float],
    ranked_contexts: int,
    top_k: int,
) -> Effects:
    """Measure the steering effects at each α, from the `base` logits and the `products` γ(y)·λ̄.

    `pairs` is (2, n), and holds the source tokens and then the target tokens.
    """
    slope = head.scale * products
    first = int(alphas[0] != 0)  # everything is compared with α = 0, which the grid may lack
    grid = [*[0.0] * first, *alphas]
    swept = sweep(base, slope, grid, head.cap)
    ranking = rank(base[:ranked_contexts], slope, grid, head.cap, pairs[1], min(top_k, len(slope)))
    ranks = ranking.ranks[first:]
    pair_logits, pair_slopes = base.numpy()[:, pairs].astype(np.float64), slope.cpu().numpy()[pairs]
    shifts = np.stack([logit_shift(pair_logits, alpha * pair_slopes, head.cap) for alpha in alphas])
    means = {
        "log_odds_shift": (shifts[:, 1] - shifts[:, 0]).mean(axis=1),
        "rank_change": (ranking.ranks[0] - ranks).mean(axis=(1, 2)),
        "kl": swept.kl[first:].mean(axis=1),
        "median_rank": np.median(ranks, axis=(1, 2)),
    }
    chances = np.exp(ranking.top_logits[first:] - swept.log_normalisers[first:, :ranked_contexts, None])
    log_ratios = swept.log_normalisers[first:] - swept.log_normalisers[0]
    return Effects(means, log_ratios, ranking.top_tokens[first:], chances)
