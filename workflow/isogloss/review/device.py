"""Finds out before the first job whether this machine can give a local run the GPUs that it asks for."""

import subprocess
import sys
from collections.abc import Iterable

from isogloss.errors import UserError
from isogloss.model.cards import require_cards, visible_gpus
from isogloss.model.gpu_messages import unusable_gpu
from isogloss.store.job import Job


def _why_no_cuda() -> str:
    words = [sys.executable, "-P", "-m", "isogloss.model.device"]
    return subprocess.run(words, capture_output=True, text=True, check=False).stdout.strip()


def review_device(device: str, heavy: Iterable[Job], in_conda: bool) -> str | None:
    """Refuse a run that requires GPUs and lacks them. Return a warning if it will fall back to the CPU.

    `heavy` are the jobs that would use a GPU. With conda they have a different torch, and check it
    themselves.
    """
    if device == "cpu" or not ((present := visible_gpus()) or device == "cuda") or not (heavy := list(heavy)):
        return None
    if not present:
        raise UserError(unusable_gpu(None))
    if not in_conda and (cause := _why_no_cuda()):
        if device == "cuda":
            raise UserError(unusable_gpu(cause))
        return f"{unusable_gpu(cause)} Small models will run on the CPU."
    for job in (job for job in heavy if job.loads_weights):
        require_cards(job.options["gpus"], present, job.options["model"])
    return None
