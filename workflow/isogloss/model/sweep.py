"""The intervention λ + αλ̄, the paper's equation 6, without a forward pass.

The push adds α·s(y) to each logit, with s = scale · γλ̄, so the base logits are all that is needed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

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
    base: torch.Tensor, changes: torch.Tensor, factors: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Σ_y p(y) exp(α s(y)) for every α and context is one matrix product."""
    peak = base.amax(dim=1)
    weights = (base - peak[:, None]).exp_()
    total = weights.sum(dim=1)
    log_ratio = (factors @ weights.T / total).log() + changes.amax(dim=1, keepdim=True)
    return log_ratio + total.log() + peak, log_ratio - changes @ weights.T / total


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
    """`base` is (contexts, vocabulary), before any cap. `slope` is s, in float64, on the device to use."""
    changes = slope.new_tensor(alphas)[:, None] * slope
    chunks = (chunk.to(slope.device).double() for chunk in base.split(8 * rows_at_once(base, slope.device)))
    if math.isinf(cap):
        factors = (changes - changes.amax(dim=1, keepdim=True)).exp_()  # scaled, so that none overflows
        parts = [_linear(chunk, changes, factors) for chunk in chunks]
    else:
        parts = [_dense(chunk, changes, cap) for chunk in chunks]
    normalisers, kl = (torch.cat(each, dim=1).cpu().numpy() for each in zip(*parts, strict=True))
    # Rounding leaves traces of either sign where the true value is zero.
    return Sweep(normalisers, np.where(kl > 1e-12, kl, 0))


def _sorted(values: torch.Tensor) -> torch.Tensor:
    """On a CPU, NumPy sorts with vector instructions, several times as fast as torch."""
    return values.sort().values if values.is_cuda else torch.from_numpy(np.sort(values.numpy()))


def _top(values: torch.Tensor, k: int) -> torch.Tensor:
    """The columns of each row's top k, which lie in the k blocks with the highest peaks or after the last."""
    size, block = values.shape[1], min(_BLOCK, values.shape[1])
    peaks, offsets = values.unfold(1, block, block).amax(dim=2), torch.arange(block, device=values.device)
    best = block * peaks.topk(min(k, peaks.shape[1])).indices[:, :, None] + offsets
    rest = (size - 1 - offsets[: size % block]).expand(len(values), -1)
    columns = torch.cat([best.flatten(1), rest], dim=1)
    return columns.gather(1, values.gather(1, columns).topk(k).indices)


def _ranks(values: torch.Tensor, targets: torch.Tensor, k: int) -> tuple[torch.Tensor, torch.Tensor]:
    """For each row, one more than the number of values above each target's, and the columns of the top k."""
    not_above = torch.searchsorted(_sorted(values), values[:, targets], right=True)
    return 1 + values.shape[1] - not_above, _top(values, k)


def rank(
    base: torch.Tensor, slope: torch.Tensor, alphas: Sequence[float], cap: float, targets: Ints, k: int
) -> Ranking:
    """A cap keeps the order of the logits, so it is applied to the top ones alone."""
    wanted, step = torch.from_numpy(targets).to(slope.device), slope.float()
    ranks = np.empty((len(alphas), len(base), len(targets)), dtype=np.int64)
    top_tokens = np.empty((len(alphas), len(base), k), dtype=np.int64)
    top_logits = np.empty(top_tokens.shape)
    at_once = rows_at_once(base, slope.device)
    for start in range(0, len(base), at_once):
        contexts = slice(start, start + at_once)
        chunk = base[contexts].to(slope.device)
        for index, alpha in enumerate(alphas):
            steered = chunk.add(step, alpha=alpha)
            places, top = _ranks(steered, wanted, k)
            ranks[index, contexts], top_tokens[index, contexts] = places.cpu().numpy(), top.cpu().numpy()
            top_logits[index, contexts] = capped(steered.gather(1, top).double(), cap).cpu().numpy()
    return Ranking(ranks, top_tokens, top_logits)
