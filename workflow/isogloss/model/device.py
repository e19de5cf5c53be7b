"""The device that the heavy steps run on."""

from typing import Any

import torch


def choose_device(facts: dict[str, Any]) -> torch.device:
    """CUDA where it is present. The choice goes into the job's `facts`."""
    has_cuda = torch.cuda.is_available()
    facts["device"] = torch.cuda.get_device_name() if has_cuda else "cpu"
    return torch.device("cuda" if has_cuda else "cpu")
