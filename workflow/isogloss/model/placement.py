"""Which device each part of a model is loaded onto."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import infer_auto_device_map
from accelerate.utils import get_balanced_memory

from isogloss.model.architecture import empty_model


def spread(model: Any, free_bytes: Mapping[int, int]) -> dict[str, Any]:
    """Spread whole layers evenly over the cards. Raise rather than let accelerate offload any to disk."""
    whole = {"no_split_module_classes": list(model._no_split_modules or ())}
    for room in (get_balanced_memory(model, dict(free_bytes), **whole), dict(free_bytes)):
        places = infer_auto_device_map(model, room, **whole)
        if set(places.values()) <= set(free_bytes):
            return dict(places)
    raise torch.OutOfMemoryError(
        f"The weights take {model.get_memory_footprint() / 2**30:.1f} GiB, and do not fit {len(free_bytes)} "
        f"cards with {sum(free_bytes.values()) / 2**30:.1f} GiB free."
    )


def device_map(folder: Path, dtype: torch.dtype, devices: Sequence[torch.device]) -> dict[str, Any]:
    if len(devices) == 1:
        return {"": devices[0]}
    return spread(
        empty_model(folder, dtype), {each.index: torch.cuda.mem_get_info(each)[0] for each in devices}
    )
