"""The device that the heavy steps run on."""

import fcntl
import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from isogloss.errors import UserError


def claim_card(cards: Sequence[str]) -> int:
    """The index of a card that no other job of this user holds, until this process ends.

    Snakemake counts GPUs but does not assign them, and two models on one card run out of memory.
    """
    paths = (Path(tempfile.gettempdir(), f"isogloss-{os.getuid()}-{card}.lock") for card in cards)
    locks = [os.open(path, os.O_CREAT | os.O_RDWR, 0o600) for path in paths]
    while True:
        for index, lock in enumerate(locks):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            return index
        time.sleep(0.2)


def _gpu_fault() -> str:
    cause = "the driver does not serve this torch" if torch.version.cuda else "this is a CPU build of torch"
    return (
        f"The job was given a GPU but cannot use it: {cause} ({torch.__version__}). Install a CUDA build "
        "that suits the driver (with --conda: delete .snakemake/conda and run with --slurm), or set "
        "`slurm: {use_gpus: false}`."
    )


def choose_devices(options: Mapping[str, Any], facts: dict[str, Any]) -> list[torch.device]:
    """Those that a model's weights are spread over."""
    return [choose_device(options, facts)]


def choose_device(options: Mapping[str, Any], facts: dict[str, Any]) -> torch.device:
    """CUDA where it is present. The choice goes into the job's `facts`."""
    if torch.cuda.is_available():
        cards = [torch.cuda.get_device_properties(index) for index in range(torch.cuda.device_count())]
        index = 0 if options.get("given_gpu") else claim_card([str(card.uuid) for card in cards])
        torch.cuda.set_device(index)
        facts["device"] = cards[index].name
        return torch.device("cuda", index)
    if options.get("given_gpu"):
        if options["slow_on_cpu"]:
            raise UserError(_gpu_fault())
        facts["gpu_fault"] = _gpu_fault()
    facts["device"] = "cpu"
    return torch.device("cpu")
