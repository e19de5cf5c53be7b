"""The intervention λ + αλ̄, the paper's equation 6, without a forward pass.

The push adds α·s(y) to each logit, with s = scale · γλ̄, so the base logits are all that is needed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from isogloss.geometry.arrays import Floats, Ints

_CONTEXTS_AT_ONCE = 32


@dataclass(frozen=True)
class Sweep:
    log_normalisers: Floats  # (alphas, contexts): log Σ_y exp(steered logit)
    kl: Floats  # (alphas, contexts): KL(unsteered ‖ steered), in nats


@dataclass(frozen=True)
class Ranking:
    ranks: Ints  # (alphas, contexts, targets); the likeliest token has rank 1
    top_tokens: Ints  # (alphas, contexts, k)
    top_logits: Floats  # (alphas, contexts, k)


def _capped(logits: torch.Tensor, cap: float) -> torch.Tensor:
    return logits if math.isinf(cap) else cap * torch.tanh(logits / cap)


def _linear(base: torch.Tensor, changes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Σ_y p(y) exp(α s(y)) for every α and context is one matrix product."""
    base_peak, change_peak = base.amax(dim=1, keepdim=True), changes.amax(dim=1, keepdim=True)
    weights = (base - base_peak).exp_()
    total = weights.sum(dim=1)
    log_ratio = ((changes - change_peak).exp_() @ weights.T / total).log() + change_peak
    return log_ratio + total.log() + base_peak.T, log_ratio - changes @ weights.T / total


def _dense(base: torch.Tensor, changes: torch.Tensor, cap: float) -> tuple[torch.Tensor, torch.Tensor]:
    log_p = _capped(base, cap).log_softmax(dim=1)
    p = log_p.exp()
    normalisers, kl = [], []
    for change in changes:
        steered = _capped(base + change, cap)
        normalisers.append(steered.logsumexp(dim=1))
        kl.append((p * (log_p - steered)).sum(dim=1) + normalisers[-1])
    return torch.stack(normalisers), torch.stack(kl)


def sweep(base: torch.Tensor, slope: torch.Tensor, alphas: Sequence[float], cap: float) -> Sweep:
    """`base` is (contexts, vocabulary), before any cap. `slope` is s, in float64, on the device to use."""
    changes = slope.new_tensor(alphas)[:, None] * slope
    chunks = (chunk.to(slope.device).double() for chunk in base.split(_CONTEXTS_AT_ONCE))
    parts = [_linear(chunk, changes) if math.isinf(cap) else _dense(chunk, changes, cap) for chunk in chunks]
    normalisers, kl = (torch.cat(each, dim=1).cpu().numpy() for each in zip(*parts, strict=True))
    # Rounding leaves traces of either sign where the true value is zero.
    return Sweep(normalisers, np.where(kl > 1e-12, kl, 0))


def _sort_rows(values: torch.Tensor) -> torch.Tensor:
    if values.is_cuda:
        return values.sort(dim=1).values
    return torch.from_numpy(np.sort(values.numpy(), axis=1))  # vectorised, unlike torch's CPU sort


def rank(
    base: torch.Tensor, slope: torch.Tensor, alphas: Sequence[float], cap: float, targets: Ints, k: int
) -> Ranking:
    """One sort for each α, and a binary search for all targets. A cap keeps the order, so it comes last."""
    wanted, step = torch.from_numpy(targets).to(slope.device), slope.float()
    size = base.shape[1]
    ranks = np.empty((len(alphas), len(base), len(targets)), dtype=np.int64)
    top_tokens = np.empty((len(alphas), len(base), k), dtype=np.int64)
    top_logits = np.empty(top_tokens.shape)
    for start in range(0, len(base), _CONTEXTS_AT_ONCE):
        contexts = slice(start, start + _CONTEXTS_AT_ONCE)
        chunk = base[contexts].to(slope.device)
        for index, alpha in enumerate(alphas):
            steered = chunk.add(step, alpha=alpha)
            not_above = torch.searchsorted(_sort_rows(steered), steered[:, wanted], right=True)
            ranks[index, contexts] = (size + 1 - not_above).cpu().numpy()
            top = steered.topk(k, dim=1)
            top_tokens[index, contexts] = top.indices.cpu().numpy()
            top_logits[index, contexts] = _capped(top.values.double(), cap).cpu().numpy()
    return Ranking(ranks, top_tokens, top_logits)
