"""What a push does to one language's contexts, at each strength."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from isogloss.geometry.arrays import Floats, Ints
from isogloss.geometry.head import Head, logit_shift
from isogloss.model.sweep import rank, sweep
from isogloss.model.unembedding import project, read_unembedding


@dataclass(frozen=True)
class Effects:
    means: dict[str, Floats]  # by column of the steering table, each (alphas,)
    log_normalisers: Floats  # (alphas, contexts)
    top_tokens: Ints  # (alphas, ranked contexts, k)
    top_probabilities: Floats


def push_products(unembedding: Path, size: int, push: Floats, device: torch.device) -> torch.Tensor:
    """γ(y)·λ̄ for the first `size` rows, in float64."""
    return project(read_unembedding(unembedding)[:size], torch.from_numpy(push)[None].to(device))[0]


def measure_push(
    logits: Path,
    head: Head,
    products: torch.Tensor,
    pairs: Ints,
    alphas: Sequence[float],
    ranked_contexts: int,
    top_k: int,
) -> Effects:
    """`pairs` is (2, n): the tokens pushed from, and those pushed toward."""
    base, slope = load_file(logits)["logits"], head.scale * products
    swept = sweep(base, slope, alphas, head.cap)
    first = int(alphas[0] != 0)  # ranks are compared with those of α = 0, which the grid may lack
    ranking = rank(
        base[:ranked_contexts], slope, [0] * first + [*alphas], head.cap, pairs[1], min(top_k, len(slope))
    )
    ranks = ranking.ranks[first:]
    pair_logits, pair_slopes = base.numpy()[:, pairs].astype(np.float64), slope.cpu().numpy()[pairs]
    shifts = np.stack([logit_shift(pair_logits, alpha * pair_slopes, head.cap) for alpha in alphas])
    means = {
        "log_odds_shift": (shifts[:, 1] - shifts[:, 0]).mean(axis=1),
        "rank_change": (ranking.ranks[0] - ranks).mean(axis=(1, 2)),
        "kl": swept.kl.mean(axis=1),
        "median_rank": np.median(ranks, axis=(1, 2)),
    }
    chances = np.exp(ranking.top_logits[first:] - swept.log_normalisers[:, :ranked_contexts, None])
    return Effects(means, swept.log_normalisers, ranking.top_tokens[first:], chances)
