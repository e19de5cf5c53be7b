"""What the user is told when a GPU cannot be used, or is too small. Nothing here imports torch."""

import re
import sys
import traceback
from collections.abc import Iterator

from isogloss.step import Step

# CUDA and its libraries allocate for themselves too, and torch reports that as any other error.
_NO_ROOM = re.compile(r"CUDA (driver )?error: out of memory|CU[A-Z]+_STATUS_ALLOC_FAILED")


def unusable_gpu(cause: str | None, on_cluster: bool = False) -> str:
    """Without a `cause`, no GPU was to be seen."""
    if cause is None:
        return (
            "The device is `cuda`, but this machine shows no GPU (see `nvidia-smi` and "
            "CUDA_VISIBLE_DEVICES). Run where there is one, add --slurm, or run with `--device cpu`."
        )
    if on_cluster:
        return (
            f"The job was given a GPU but cannot use it: {cause}. Install a CUDA build that suits the driver "
            "(with --conda: delete .snakemake/conda and run with --slurm), or run with `--device cpu`."
        )
    return (
        f"This machine has a GPU that cannot be used: {cause}. Install a CUDA build that suits the driver "
        "that `nvidia-smi` names (with --conda: delete .snakemake/conda), or run with `--device cpu`."
    )


def is_out_of_memory(error: BaseException) -> bool:
    """Also where a library has wrapped it in an error of its own."""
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
    if "steered_contexts" in settings and not while_loading:
        yield "use fewer contexts: lower `steering.contexts` or `contexts_per_language`"
    if options.get("on_cluster"):
        yield "ask for a larger card, with `slurm.gpu_type`, `gres` or `gpu_partition`"
    else:
        yield "use a larger card, or end other programs that `nvidia-smi` shows on this one"
    yield "run with `--device cpu`, which is much slower"


def out_of_memory(step: Step, error: BaseException) -> str:
    """The same words for each language's job, so that a run shows them once."""
    while_loading = any(
        frame.f_code.co_name == "load_model" for frame, _ in traceback.walk_tb(error.__traceback__)
    )
    card = f" ({step.facts['device']})" if "device" in step.facts else ""
    when = " while the weights were loading" if while_loading else ""
    heading = f"The GPU{card} ran out of memory{when}. Do one of these:"
    return "\n  - ".join([heading, *_remedies(step, while_loading)])
