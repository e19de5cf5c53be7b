"""Keeps models loaded from one job to the next, for as long as no job has changed them.

It imports no torch of its own, because a worker's jobs may never need it.
"""

import gc
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from isogloss.step import Step

_SHARE_OF_A_CARD = 1 / 3  # the most that earlier models may occupy while another is loaded


def _state(model: Any) -> list[Any]:
    """Return what changes if a job leaves a hook behind, replaces a module or writes to a weight."""
    tensors = (*model.parameters(), *model.buffers())
    return [
        *(
            (id(each), each.training, *each._forward_hooks, *each._forward_pre_hooks)
            for each in model.modules()
        ),
        *((each.data_ptr(), each._version) for each in tensors),
    ]


def _own_megabytes() -> int:
    """Return the process's memory without its mapped files, which the system can take back at any time."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return sum(int(line.split()[1]) >> 10 for line in lines if line.startswith("RssAnon:"))


def _cuda() -> Any:
    torch = sys.modules.get("torch")
    return torch.cuda if torch and torch.cuda.is_initialized() else None


@dataclass
class _Loaded:
    model: Any
    state: list[Any]
    loader: str  # the key of the job that loaded it
    names: set[str] = field(default_factory=set)  # the model's names in the study and its variants


class Resident:
    """The models that one worker holds."""

    def __init__(self) -> None:
        self._loaded: dict[str, _Loaded] = {}
        self.spare_megabytes: float = float("inf")  # the machine's memory that no job has reserved

    def __bool__(self) -> bool:
        return bool(self._loaded)

    def model(self, step: Step, identity: str, load: Callable[[], Any]) -> Any:
        """Return the model with this `identity`, and call `load` only if it is not loaded yet."""
        if identity in self._loaded:
            step.facts["weights_loaded_by"] = loader = self._loaded[identity].loader
            print(f"The model is still loaded from the job with the key {loader}.", flush=True)
        else:
            if self.crowds_memory() or self._crowds_a_card():
                self.keep_only(())
            self._loaded[identity] = _Loaded(model := load(), _state(model), step.key)
        self._loaded[identity].names.add(step.options.get("model", ""))
        return self._loaded[identity].model

    def crowds_memory(self) -> bool:
        return _own_megabytes() > self.spare_megabytes

    def _crowds_a_card(self) -> bool:
        cuda = _cuda()
        return any(
            cuda.memory_allocated(card) > _SHARE_OF_A_CARD * cuda.get_device_properties(card).total_memory
            for card in range(cuda.device_count() if cuda else 0)
        )

    def keep_only(self, names: Collection[str] | None) -> None:
        """Free each model that a job has changed, and each that has none of these names, if any are given."""
        held = len(self._loaded)
        self._loaded = {
            identity: each
            for identity, each in self._loaded.items()
            if (names is None or not each.names.isdisjoint(names)) and _state(each.model) == each.state
        }
        if names is not None or len(self._loaded) < held:  # collecting garbage takes longer than many jobs do
            gc.collect()
        if cuda := _cuda():
            cuda.empty_cache()
