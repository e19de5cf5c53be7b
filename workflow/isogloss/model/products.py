"""Large float32 matrix products on a CPU, by the faster of the two libraries that torch comes with.

torch gives them to Intel's MKL, which leaves AVX-512 unused on AMD's processors. There oneDNN takes less than
half the time.
"""

from functools import cache
from typing import Any

import torch
from torch.nn import functional

# Below these, oneDNN's copies and set-up take longer than it saves.
_LEAST_ROWS, _LEAST_MULTIPLICATIONS = 8, 1 << 22


def _by_onednn(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    flat = rows.reshape(-1, rows.shape[-1]).contiguous().to_mkldnn()
    return functional.linear(flat, weight, bias).to_dense().view(*rows.shape[:-1], len(weight))


def _has_avx512() -> bool:
    return bool(torch.backends.cpu.get_cpu_capability() == "AVX512")


@cache
def _onednn_serves() -> bool:
    """Return whether oneDNN is usable and exact. An environment variable can lower its precision."""
    if not (_has_avx512() and torch.backends.mkldnn.is_available()):
        return False
    square = torch.rand(256, 256, generator=torch.Generator().manual_seed(0))
    exact = functional.linear(square.double(), square.double())
    return torch.allclose(_by_onednn(square, square, None).double(), exact, rtol=1e-5, atol=0)


def linear(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    """Return `rows` (..., width) times the transpose of `weight` (n, width), plus `bias`: (..., n)."""
    count = rows.shape[:-1].numel()
    is_large = count >= _LEAST_ROWS and count * weight.numel() >= _LEAST_MULTIPLICATIONS
    suits = rows.is_cpu and rows.dtype == weight.dtype == torch.float32 and weight.is_contiguous()
    return (_by_onednn if is_large and suits and _onednn_serves() else functional.linear)(rows, weight, bias)


class _Linear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return linear(input, self.weight, self.bias)


def with_fast_products(model: Any) -> Any:
    """Have the model's plain linear layers use `linear`. Their weights and hooks stay as they are."""
    for layer in model.modules():
        if type(layer) is torch.nn.Linear and layer.weight.is_cpu:
            layer.__class__ = _Linear
    return model
