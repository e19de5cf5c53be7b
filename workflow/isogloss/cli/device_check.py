"""Says before the first job whether this machine can give a local run the GPUs that it asks for."""

import subprocess
import sys
from collections.abc import Sequence

from isogloss.cli.terminal import warn
from isogloss.errors import UserError
from isogloss.model.cards import require_cards, visible_gpus
from isogloss.model.gpu_messages import unusable_gpu
from isogloss.provenance.job import Job


def _why_no_cuda() -> str:
    words = [sys.executable, "-P", "-m", "isogloss.model.device"]
    return subprocess.run(words, capture_output=True, text=True, check=False).stdout.strip()


def check_device(device: str, heavy: Sequence[Job], in_conda: bool) -> None:
    """`heavy` are the jobs that would use a GPU. In conda they have another torch, and answer for it."""
    if device == "cpu" or not heavy:
        return
    if not (present := visible_gpus()):
        if device == "cuda":
            raise UserError(unusable_gpu(None))
    elif not in_conda and (cause := _why_no_cuda()):
        if device == "cuda":
            raise UserError(unusable_gpu(cause))
        warn(f"{unusable_gpu(cause)} Small models go on, on the CPU.")
    else:
        for job in (job for job in heavy if "precision" in job.settings):  # those that load the weights
            require_cards(job.options["gpus"], present, job.options["model"])
