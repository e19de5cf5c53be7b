"""Divides the jobs of each group among submissions that fit the partition's time limit."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from isogloss.engine.slurm.limits import Limits
from isogloss.engine.slurm.placement import where_to_fix
from isogloss.errors import UserError
from isogloss.store.job import Job

# Smaller submissions run side by side, and Snakemake's planning time grows with the square of their size.
HEAVY_JOBS_A_SUBMISSION = 16
_MOST_MEMBERS = dict.fromkeys(("tokens", "directions", "cells"), 48)
_MOST_MEMBERS |= dict.fromkeys(("sweeps", "passes", "texts"), HEAVY_JOBS_A_SUBMISSION)


class Demand(NamedTuple):
    """What one job asks for, and what its partition allows."""

    minutes: int
    megabytes: int
    limits: Limits


def _require_fit(job: Job, demand: Demand) -> None:
    for asked, limit, unit, resource in (
        (demand.minutes, demand.limits.minutes, "minutes", "runtime"),
        (demand.megabytes, demand.limits.megabytes, "MB", "mem_mb"),
    ):
        if asked > limit.most:
            remedies = [where_to_fix("`gpu_partition`" if job.gpu else "`cpu_partition`")]
            if job.loads_weights and unit == "MB":
                remedies.append("`precision: bfloat16` halves a model's weights.")
            raise UserError(
                f"The job `{' '.join([job.rule, *job.wildcards.values()])}` needs {asked:,} {unit}, and "
                f"{limit.source} allows {limit.most:,.0f}. Nothing was submitted.\n"
                f"{' '.join(remedies)} Requests are generous, so you may also try the job within the limit, "
                f"with `-- --set-resources {job.rule}:{resource}={limit.most:.0f}`."
            )


def divide(
    jobs: Iterable[Job], demand_of: Callable[[Job], Demand], before: Callable[[Job], Iterable[Job]]
) -> dict[Job, str]:
    """Return the name of each job's submission, such as `sweeps-llama-2`. Refuse a job that fits none.

    A submission's members run in turn, so their times add up. `before` gives a job's dependencies. These go
    in the same submission or an earlier one, so that no two submissions wait for each other.
    """

    @cache
    def depth(job: Job) -> int:
        return 1 + max(map(depth, before(job)), default=0)

    names: dict[Job, str] = {}
    filling: dict[str, list[list[int]]] = {}  # the members' minutes, for each submission of each group
    for job in sorted((job for job in jobs if job.group), key=depth):
        _require_fit(job, demand := demand_of(job))
        own = filling.setdefault(group := str(job.group), [[]])
        is_full = len(own[-1]) == _MOST_MEMBERS.get(group.partition("-")[0])
        if is_full or sum(own[-1]) + demand.minutes > demand.limits.minutes.most:
            own.append([])
        own[-1].append(demand.minutes)
        names[job] = f"{group}-{len(own)}"
    return names
