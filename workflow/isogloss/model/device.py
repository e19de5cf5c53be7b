"""Chooses the devices that the heavy steps run on. `Needs.device` documents the options."""

import re
import warnings
from collections.abc import Mapping
from typing import Any

import torch

from isogloss.errors import UserError
from isogloss.model.cards import LARGE_MODEL, by_free_memory, claim_cards, require_cards, visible_gpus
from isogloss.model.gpu_messages import is_out_of_memory, torch_remedy, unusable_gpu
from isogloss.store.records import read_record


def _why_too_old() -> str | None:
    """Return the reason if the driver or every card is too old for this torch, without running a kernel."""
    built = [int(found[1]) for each in torch.cuda.get_arch_list() if (found := re.match(r"sm_(\d+)", each))]
    try:
        cards = [torch.cuda.get_device_properties(each) for each in range(torch.cuda.device_count())]
    except RuntimeError as error:  # with PYTORCH_NVML_BASED_CUDA_CHECK, an old driver shows only now
        return f"torch {torch.__version__} says `{str(error).splitlines()[0]}`"
    if built and cards and all(10 * card.major + card.minor < min(built) for card in cards):
        return f"this torch ({torch.__version__}) was not built for a card as old as the {cards[0].name}"
    return None


def why_no_cuda() -> str | None:
    if torch.cuda.is_available():
        return _why_too_old()
    if not torch.version.cuda:
        return f"this is a CPU build of torch ({torch.__version__})"
    return f"no driver serves this torch ({torch.__version__})"


def _why_no_kernels(card: torch.device) -> str | None:
    """Return the error from a trial computation. torch lists even cards that it has no kernels for."""
    try:
        torch.ones(1, device=card).item()
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise
        return f"torch {torch.__version__} says `{str(error).splitlines()[0]}`"
    return None


def _uuids() -> list[str]:
    """Return the UUIDs of the visible cards. nvidia-smi's indices differ from torch's, but UUIDs agree."""
    return [str(torch.cuda.get_device_properties(each).uuid) for each in range(torch.cuda.device_count())]


def _take_cards(options: Mapping[str, Any], count: int) -> list[torch.device]:
    present = range(torch.cuda.device_count())
    require_cards(count, len(present), options.get("model", "The model"))
    indices = list(present[:count]) if options.get("given_gpu") else claim_cards(_uuids(), count)
    return [torch.device("cuda", index) for index in indices]


def _is_slow_on_cpu(options: Mapping[str, Any]) -> bool:
    """Return whether the model is large. A local run plans its jobs before the model's size is known."""
    record = read_record(options["checkpoint"]) if "checkpoint" in options else None
    return bool(record and record.get("size", {}).get("parameters", 0) > LARGE_MODEL)


def _fall_back(options: Mapping[str, Any], facts: dict[str, Any], cause: str) -> None:
    """Record or raise the reason for using the CPU, unless no GPU was expected."""
    insisted, on_cluster = options.get("device") == "cuda", options.get("on_cluster", False)
    expected = bool(options.get("given_gpu") if on_cluster else visible_gpus())
    if expected or insisted:
        fault = unusable_gpu(cause if expected else None, on_cluster)
        if insisted or _is_slow_on_cpu(options):
            raise UserError(fault)
        facts["gpu_fault"] = fault


def choose_devices(options: Mapping[str, Any], facts: dict[str, Any]) -> list[torch.device]:
    """Return the devices to spread a model's weights over, and record them in the job's `facts`."""
    if options.get("device") != "cpu":
        cause = why_no_cuda()
        cards = [] if cause else _take_cards(options, options.get("gpus", 1))
        if not (cause := cause or next(filter(None, map(_why_no_kernels, cards)), None)):
            torch.cuda.set_device(cards[0])
            facts["device"] = " + ".join(torch.cuda.get_device_properties(card.index).name for card in cards)
            return cards
        _fall_back(options, facts, cause)
    facts["device"] = "cpu"
    return [torch.device("cpu")]


def choose_device(options: Mapping[str, Any], facts: dict[str, Any]) -> torch.device:
    """Return one device, for a step that loads no weights and so never needs more."""
    return choose_devices({**options, "gpus": 1}, facts)[0]


def unlocked_devices(gpus: int) -> list[torch.device]:
    """Return up to `gpus` cards with most free memory, or the CPU, for work outside a job.

    It locks none, since a notebook would keep a run waiting for as long as it is open.
    """
    if gpus and not (cause := why_no_cuda()):
        return [torch.device("cuda", index) for index in sorted(by_free_memory(_uuids())[:gpus])]
    if gpus and cause and visible_gpus():
        warnings.warn(f"The CPU is used, since {cause}. {torch_remedy()}.", stacklevel=2)
    return [torch.device("cpu")]


if __name__ == "__main__":  # the CLI runs this as a subprocess, to avoid importing torch
    print(why_no_cuda() or "")
