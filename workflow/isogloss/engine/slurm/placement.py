"""Chooses a job's partition, account and GPUs, and checks in advance that SLURM accepts such jobs."""

import math
import re
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from typing import Any

from isogloss import layout
from isogloss.errors import UserError
from isogloss.study.site import site_file
from isogloss.study.slurm import Slurm

# SLURM's messages for a refusal that is only temporary.
BUSY = re.compile(r"(Max|Grp)Submit|temporarily una|Socket timed out|Unable to contact slurm controller")
_FLAGS = {"slurm_account": "--account", "slurm_partition": "--partition", "cpus_per_task": "--cpus-per-task"}
_FLAGS |= {name: f"--{name}" for name in ("qos", "constraint", "gres", "nodes")}


def placement(site: Slurm, gpu: bool, cards: int = 1) -> dict[str, Any]:
    """Return the resources that tell Snakemake's SLURM plugin where a job goes. None is part of a key."""
    options = list(site.options)
    wanted: dict[str, Any] = {
        "slurm_account": site.account,
        "slurm_partition": site.cpu_partition,
        "qos": site.qos,
        "constraint": site.constraint,
    }
    if gpu and site.use_gpus:
        own = {"slurm_account": site.gpu_account, "qos": site.gpu_qos, "constraint": site.gpu_constraint}
        wanted |= {"slurm_partition": site.gpu_partition} | {name: each for name, each in own.items() if each}
        wanted["cpus_per_task"] = cards * (site.cpus_per_gpu or 0)
        kind = site.gpu_type or (site.gres or "").removesuffix(":1").partition(":")[2]
        if "-" in kind:  # the plugin's `gpu_model` and `gres` take no hyphen, as in v100-32
            options.append(f"--gpus-per-node={kind}:{cards}")
        elif site.gres:  # with `gpu` beside `gres`, SLURM would be asked for a GPU twice
            wanted["gres"] = f"{site.gres.removesuffix(':1')}:{cards}"
        else:  # `--gpus` alone would take cards of several nodes
            wanted |= {"gpu": cards, "gpu_model": kind, "nodes": 1 if cards > 1 else None}
    return {name: value for name, value in (wanted | {"slurm_extra": " ".join(options)}).items() if value}


def cpus_for(site: Slurm, megabytes: int, threads: int) -> int:
    """Return the CPUs that a job must ask for, to have these threads and this much memory."""
    return max(threads, math.ceil(megabytes / (site.memory_per_cpu or math.inf)))


def sbatch_words(place: Mapping[str, Any]) -> list[str]:
    """Return the options that the plugin gives sbatch for these resources."""
    words = [f"{flag}={place[name]}" for name, flag in _FLAGS.items() if name in place]
    if "gpu" in place:
        words.append(f"--gpus={':'.join(str(place[name]) for name in ('gpu_model', 'gpu') if name in place)}")
    return words + shlex.split(place.get("slurm_extra", ""))


def where_to_fix(keys: str = "the `slurm:` keys") -> str:
    return f"Fix {keys} in {' or '.join(map(str, filter(None, [layout.CONFIG, site_file()])))}."


def check_site(site: Slurm, counts_of_cards: Iterable[int]) -> None:
    """Refuse the run, with SLURM's reason, if it would refuse a job with any of these numbers of GPUs."""
    for cards in sorted(counts_of_cards):
        words = sbatch_words(placement(site, cards > 0, cards))
        trial = ["sbatch", "--test-only", "--time=1", *words, "--wrap=true"]
        answer = subprocess.run(trial, capture_output=True, text=True, check=False)
        if answer.returncode and not BUSY.search(answer.stderr):
            keys = "the `slurm:` keys" if cards < 2 else f"`gpus: {cards}`, which one node must have,"
            raise UserError(
                f"SLURM refuses a {'GPU' if cards else 'CPU'} job with `{shlex.join(words)}`:\n"
                f"{answer.stderr.strip()}\n{where_to_fix(keys)} `sinfo` lists the partitions."
            )
