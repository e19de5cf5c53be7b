"""What the user is told when a GPU cannot be used, or is too small. Nothing here imports torch."""

import re
import shlex
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata

from isogloss.errors import UserError
from isogloss.model.cards import card_figures
from isogloss.step import Step

# CUDA and its libraries also allocate memory, and torch reports their failures as generic errors.
_NO_ROOM = re.compile(r"CUDA (driver )?error: out of memory|CU[A-Z]+_STATUS_ALLOC_FAILED")
_BLACKWELL = 10  # the first compute capability that the cu126 builds of torch lack
_LAST_WITH_CU126 = (2, 14)
_OLDEST_DRIVER = {"cu126": 525, "cu130": 580}


def torch_remedy() -> str:
    """Return a sentence, without its full stop, on how to get a torch that this machine's cards can run.

    PyPI's torch is built for CUDA 13, which needs a new driver and drops cards such as the V100. The build
    is named in the version, or uv would find the installed torch good enough and do nothing.
    """
    installed = metadata.version("torch")
    numbers = tuple(map(int, re.findall(r"\d+", installed)[:3]))
    build = "cu130" if max(card_figures("compute_cap").values(), default=0) >= _BLACKWELL else "cu126"
    if build == "cu126" and numbers[:2] > _LAST_WITH_CU126:
        numbers = (*_LAST_WITH_CU126, 0)
    wanted, driver = f"{'.'.join(map(str, numbers))}+{build}", _OLDEST_DRIVER[build]
    if installed == wanted:
        return f"This build needs a working driver of version {driver} or newer: see what `nvidia-smi` says"
    python = shlex.quote(sys.executable)
    return (
        f"Install the build for drivers from {driver} on, with `{python} -m pip install uv && "
        f"{python} -m uv pip install torch=={wanted} --torch-backend {build}`"
    )


def unusable_gpu(cause: str | None, on_cluster: bool = False) -> str:
    """Return the message for a GPU that cannot be used. A `cause` of None means that none is visible."""
    if cause is None:
        return (
            "The device is `cuda`, but this machine shows no GPU (see `nvidia-smi` and "
            "CUDA_VISIBLE_DEVICES). Run where there is one, add --slurm, or run with `--device cpu`."
        )
    fault = (
        "The job was given a GPU but cannot use it"
        if on_cluster
        else "This machine has a GPU that cannot be used"
    )
    return (
        f"{fault}: {cause}. {torch_remedy()} (with --conda: set CONDA_OVERRIDE_CUDA to the driver's version "
        "and delete .snakemake/conda), or run with `--device cpu`."
    )


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether the error, or one that caused it, means that the GPU ran out of memory."""
    torch = sys.modules.get("torch")
    if torch and (isinstance(error, torch.OutOfMemoryError) or _NO_ROOM.search(str(error))):
        return True
    return error.__cause__ is not None and is_out_of_memory(error.__cause__)


def _remedies(step: Step, while_loading: bool) -> Iterator[str]:
    settings, options = step.settings, step.options
    if settings.get("precision") == "float32":
        yield "set the model's `precision` to bfloat16, which halves its weights"
    if "precision" in settings:  # only a step that loads the weights has one
        yield f"spread the model over more cards, with `gpus: {options.get('gpus', 1) + 1}` or more"
    if settings.keys() & {"steered_contexts", "layer_contexts"} and not while_loading:
        yield "use fewer contexts: lower `steering.contexts` or `contexts_per_language`"
    if options.get("on_cluster"):
        yield "ask for a larger card, with `slurm.gpu_type`, `gres` or `gpu_partition`"
    else:
        yield "use a larger card, or end other programs that `nvidia-smi` shows on this one"
    if options.get("outside_job"):  # where there is no such flag
        if not while_loading:
            yield "give shorter texts"
        yield "use the CPU, which is much slower, by starting again with CUDA_VISIBLE_DEVICES=-1"
    else:
        yield "run with `--device cpu`, which is much slower"


def out_of_memory(step: Step, error: BaseException) -> str:
    """Return the message with remedies. It is the same for each language's job, so a run shows it once."""
    while_loading = any(
        frame.f_code.co_name == "load_model" for frame, _ in traceback.walk_tb(error.__traceback__)
    )
    card = f" ({step.facts['device']})" if "device" in step.facts else ""
    when = " while the weights were loading" if while_loading else ""
    heading = f"The GPU{card} ran out of memory{when}. Do one of these:"
    return "\n  - ".join([heading, *_remedies(step, while_loading)])


@contextmanager
def explaining_memory(precision: str, gpus: int) -> Iterator[None]:
    """Give `isogloss steer` and the Python API the same out-of-memory message as a job."""
    try:
        yield
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        like_a_job = Step({"precision": precision}, {}, {}, {"gpus": gpus, "outside_job": True})
        raise UserError(out_of_memory(like_a_job, error)) from error
