"""Runs each contender in a process of its own, so that its peak memory is its own."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import logging

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass
class Trial:
    """What a contender fills in. Imports, and reading inputs that both sides share, are not timed."""

    seconds: dict[str, float] = field(default_factory=dict)
    answer: dict[str, Any] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    megabytes: int = 0

    @contextmanager
    def timed(self, part: str, share: float = 1) -> Iterator[None]:
        clock = time.perf_counter()
        yield
        if DEVICE.type == "cuda":
            torch.cuda.synchronize()
        self.seconds[part] = self.seconds.get(part, 0) + share * (time.perf_counter() - clock)

    @property
    def total(self) -> float:
        return sum(self.seconds.values())


def _run(contender: Callable[..., None], arguments: tuple[Any, ...]) -> Trial:
    torch.set_grad_enabled(False)
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    contender(trial := Trial(), *arguments)
    unit = 1 if sys.platform == "darwin" else 1024
    trial.megabytes = round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)
    return trial


def apart(contender: Callable[..., None], *arguments: Any) -> Trial:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_run, contender, arguments).result()


def product_rates(trial: Trial) -> None:
    """Operations a second, the best of five: torch's in float32 on the device, and NumPy's in float64."""
    square = torch.randn(3072, 3072)
    for name, matrix in (("torch", square.to(DEVICE)), ("numpy", square.double().numpy())):
        for attempt in range(5):
            with trial.timed(f"{name} {attempt}"):
                _ = matrix @ matrix
        trial.facts[name] = 2 * len(square) ** 3 / min(trial.seconds[f"{name} {each}"] for each in range(5))
