"""Builds the Snakemake command from the arguments of `isogloss run`."""

import os
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from isogloss import bundle
from isogloss.engine.needs import site_of
from isogloss.engine.slurm.queue import name_prefix
from isogloss.engine.slurm.scripts import setup_command
from isogloss.errors import UserError
from isogloss.model.cards import visible_gpus
from isogloss.study.config import Study

# Snakemake's flags that only add output.
VERBOSE_FLAGS = ("--verbose", "--printshellcmds", "-p")
# With these flags Snakemake runs no job.
_QUERY_FLAGS = {"--dry-run", "--dryrun", "--lint", "--unlock", "--help"}
_QUERY_FLAGS |= {"--dag", "--rulegraph", "--filegraph", "--summary", "--report", "--list", "--list-rules"}
_JOINED_DRY, _JOINED_VERBOSE = re.compile("-[Ffkp]*n"), re.compile("-[Ffk]*p")  # short flags, as in -np


@dataclass(frozen=True)
class Request:
    targets: list[str]
    dry_run: bool = False
    cores: int | None = None
    conda: bool = False
    slurm: bool = False
    extra: list[str] = field(default_factory=list)
    device: str | None = None  # overrides the config's
    model: str | None = None
    detach: bool = False

    def arguments(self) -> list[str]:
        """Return the arguments of `isogloss run` that repeat this request, without `--detach`."""
        valued = {"--cores": self.cores, "--device": self.device, "--model": self.model}
        words = [*self.targets, *(f"{flag}={value}" for flag, value in valued.items() if value)]
        return [*words, *["--conda"] * self.conda, *["--slurm"] * self.slurm, "--", *self.extra]

    @property
    def is_query(self) -> bool:
        """True if Snakemake is only asked for information, so that its own output should be shown."""
        return any(word.partition("=")[0] in _QUERY_FLAGS or _JOINED_DRY.match(word) for word in self.extra)

    @property
    def is_verbose(self) -> bool:
        """True if Snakemake is asked for more output than usual."""
        return any(word in VERBOSE_FLAGS or _JOINED_VERBOSE.match(word) for word in self.extra)

    @property
    def seconds_between_looks(self) -> float:
        """The interval for polling SLURM's queue: 30 seconds, unless Snakemake was given another."""
        asked = re.search(r"--seconds-between-status-checks[= ](\d+)", " ".join(self.extra))
        return int(asked[1]) if asked else 30


def require_programs(request: Request) -> None:
    if request.conda and not shutil.which("conda"):
        raise UserError(
            "--conda needs `conda` on the PATH. Load or install it (Miniforge has it), or drop --conda."
        )
    if request.slurm and not shutil.which("sbatch"):
        raise UserError("--slurm needs `sbatch` on the PATH. Run this on a login node, or drop --slurm.")


def usable_megabytes(cgroups: Path = Path("/sys/fs/cgroup"), own: Path = Path("/proc/self/cgroup")) -> int:
    """Return the available memory, capped by this process's SLURM allocation and cgroup limits."""
    limits = [psutil.virtual_memory().available >> 20]
    # Inside an allocation these are plain numbers. Values with units, which a user may set for srun, are
    # ignored.
    given = (os.environ.get(f"SLURM_{name}", "") for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE"))
    per_node, per_cpu, cpus = (int(text) if text.isdecimal() else 0 for text in given)
    limits += filter(None, [per_node or per_cpu * cpus])
    for line in own.read_text().splitlines() if own.exists() else ():
        _, controllers, group = line.split(":", 2)
        # cgroups v1 names its controllers, and v2 does not.
        top, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        for folder in (Path(group), *Path(group).parents) if top in controllers.split(",") else ():
            with suppress(OSError, ValueError):  # the file is absent, or says `max`
                limits.append(int(Path(cgroups, top, *folder.parts[1:], name).read_text()) >> 20)
    return int(min(limits))


def _local_limits(request: Request) -> list[str]:
    """Return this machine's cores, memory and GPUs. Snakemake ignores a resource that has no limit."""
    limits = [f"mem_mb={usable_megabytes()}"]
    if gpus := visible_gpus():
        limits.append(f"gpu={gpus}")
    return ["--cores", str(request.cores or "all"), "--resources", *limits]


def snakemake_command(study: Study, request: Request) -> list[str]:
    words = [sys.executable, "-P", "-m", "isogloss.engine.internals.main", *request.targets]
    if request.slurm:
        site = site_of(study)
        words += ["--profile", str(bundle.PROFILES / "slurm"), "--jobs", str(site.max_jobs)]
        words += ["--slurm-jobname-prefix", name_prefix()]
        words += ["--precommand", setup_command(site.setup)] if site.setup else []
        words += ["--local-cores", str(request.cores)] if request.cores else []
    else:
        words += _local_limits(request)
    words += ["--software-deployment-method", "conda"] if request.conda else []
    words += ["--workflow-profile", str(bundle.PROFILES / "default"), "--snakefile", str(bundle.SNAKEFILE)]
    return words + request.extra
