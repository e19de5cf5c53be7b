"""Computes the intervention λ + αλ̄, the paper's equation 6, without a forward pass.

The steering vector adds α·s(y) to each logit, with s = scale · γλ̄, so only the base logits are needed.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from isogloss.geometry.arrays import Floats, Ints
from isogloss.model.unembedding import capped, rows_at_once

_BLOCK = 256


@dataclass(frozen=True)
class Sweep:
    log_normalisers: Floats  # (alphas, contexts): log Σ_y exp(steered logit)
    kl: Floats  # (alphas, contexts): KL(unsteered ‖ steered), in nats


@dataclass(frozen=True)
class Ranking:
    ranks: Ints  # (alphas, contexts, targets); the likeliest token has rank 1
    top_tokens: Ints  # (alphas, contexts, k)
    top_logits: Floats  # (alphas, contexts, k)


def _linear(
    base: torch.Tensor, slope: torch.Tensor, alphas: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the log normalisers and the KL without a cap.

    One matrix product gives every Σ_y p(y) exp(α s(y)).
    """
    base, highest = base.to(slope.device), torch.maximum(alphas * slope.max(), alphas * slope.min())[:, None]
    peak, sums = base.amax(dim=1, keepdim=True).double(), slope.new_zeros(len(alphas) + 2, len(base))
    at_once = rows_at_once(base.T, slope.device) // 2 + 1
    for logits, own in zip(base.split(at_once, dim=1), slope.split(at_once), strict=True):
        factors = (alphas[:, None] * own - highest).exp_()  # scaled, so that none overflows
        weights = logits.to(torch.float64, copy=True).sub_(peak).exp_()
        sums.addmm_(torch.vstack([factors, own, torch.ones_like(own)]), weights.T)
    grown, mean, total = sums[:-2] / sums[-1], sums[-2] / sums[-1], sums[-1]
    log_ratio = grown.log() + highest
    return log_ratio + total.log() + peak.T, log_ratio - alphas[:, None] * mean


def _dense(base: torch.Tensor, changes: torch.Tensor, cap: float) -> tuple[torch.Tensor, torch.Tensor]:
    log_p = capped(base, cap).log_softmax(dim=1)
    p = log_p.exp()
    normalisers, kl = [], []
    for change in changes:
        steered = capped(base + change, cap)
        normalisers.append(steered.logsumexp(dim=1))
        kl.append((p * (log_p - steered)).sum(dim=1) + normalisers[-1])
    return torch.stack(normalisers), torch.stack(kl)


def sweep(base: torch.Tensor, slope: torch.Tensor, alphas: Sequence[float], cap: float) -> Sweep:
    """Return the log normaliser and the KL divergence for each α and context.

    `base` (contexts, vocabulary) holds the logits before any cap. `slope` is s, in float64, and its device is
    the one that is used.
    """
    strengths = slope.new_tensor(alphas)
    if math.isinf(cap):
        parts = [_linear(base, slope, strengths)]
    else:
        changes, chunks = strengths[:, None] * slope, base.split(8 * rows_at_once(base, slope.device))
        parts = [_dense(chunk.to(slope.device).double(), changes, cap) for chunk in chunks]
    normalisers, kl = (torch.cat(each, dim=1).cpu().numpy() for each in zip(*parts, strict=True))
    # Rounding leaves traces of either sign where the true value is zero.
    return Sweep(normalisers, np.where(kl > 1e-12, kl, 0))


def _sort(rows: torch.Tensor) -> None:
    """Sort each row in place. On a CPU, NumPy's vectorised sort is several times as fast as torch's."""
    if rows.is_cuda:
        rows.copy_(rows.sort().values)
    else:
        rows.numpy().sort()


def _top(values: torch.Tensor, k: int) -> torch.Tensor:
    """Return each row's top k columns, by searching only its k highest blocks and the leftover columns."""
    size, block = values.shape[1], min(_BLOCK, values.shape[1])
    peaks, offsets = values.unfold(1, block, block).amax(dim=2), torch.arange(block, device=values.device)
    best = block * peaks.topk(min(k, peaks.shape[1])).indices[:, :, None] + offsets
    rest = (size - 1 - offsets[: size % block]).expand(len(values), -1)
    columns = torch.cat([best.flatten(1), rest], dim=1)
    return columns.gather(1, values.gather(1, columns).topk(k).indices)


def _rank_chunk(
    step: torch.Tensor, alphas: Sequence[float], targets: torch.Tensor, k: int, base: torch.Tensor
) -> list[torch.Tensor]:
    """Return the parts of a `Ranking` for a few contexts. A rank is 1 + the number of higher logits."""
    base, found = base.to(step.device), []
    steered = torch.empty_like(base)
    for alpha in alphas:
        top = _top(torch.add(base, step, alpha=alpha, out=steered), k)
        top_logits, wanted = steered.gather(1, top), steered[:, targets]
        _sort(steered)
        found.append((1 + len(step) - torch.searchsorted(steered, wanted, right=True), top, top_logits))
    return [torch.stack(part).cpu() for part in zip(*found, strict=True)]


def rank(
    base: torch.Tensor, slope: torch.Tensor, alphas: Sequence[float], cap: float, targets: Ints, k: int
) -> Ranking:
    """Rank the `targets`, and find the top k tokens. A cap preserves order, so only those k are capped."""
    work = partial(_rank_chunk, slope.float(), alphas, torch.from_numpy(targets).to(slope.device), k)
    threads = torch.get_num_threads()
    # NumPy's sort is single-threaded, so each thread gets its own contexts.
    try:
        with ThreadPoolExecutor(1 if slope.is_cuda else threads, "", torch.set_num_threads, (1,)) as pool:
            chunks = list(pool.map(work, base.split(rows_at_once(base, slope.device))))
    finally:
        torch.set_num_threads(threads)
    ranks, top_tokens, top_logits = (torch.cat(part, dim=1) for part in zip(*chunks, strict=True))
    return Ranking(ranks.numpy(), top_tokens.numpy(), capped(top_logits.double(), cap).numpy())
