"""Prints the estimated cost of a run, and how each figure was estimated."""

from collections.abc import Iterable, Mapping

from isogloss.cli.terminal import console
from isogloss.engine.command import Request
from isogloss.engine.cost.total import Sum, total_cost
from isogloss.engine.dag import Jobs
from isogloss.engine.needs import asked_device, site_of
from isogloss.engine.preview import Preview
from isogloss.engine.staleness import Plan
from isogloss.model.cards import visible_gpus
from isogloss.names import counted
from isogloss.study.config import Study

_MOST_NAMED = 3


def _has_gpus(study: Study, request: Request | None) -> bool:
    if request and request.slurm:
        return site_of(study).use_gpus
    device = asked_device(study)
    return device == "cuda" or (device == "auto" and visible_gpus() > 0)


def _rounded(number: float) -> str:
    """Format the number to two significant digits, since no estimate is more exact."""
    return f"{float(f'{number:.2g}'):,g}"


def _bytes(count: float) -> str:
    return f"{_rounded(count / 1e9)} GB" if count >= 1e9 else f"{_rounded(max(count / 1e6, 0.1))} MB"


def _hours(seconds: float, unit: str) -> str:
    return f"{_rounded(seconds / 3600) if seconds >= 36 else 'under 0.01'} {unit}"


def _basis(amount: Sum, otherwise: str = "by arithmetic") -> str:
    if amount.recorded in (0, amount.total):
        return "from this study's records" if amount.recorded else otherwise
    share = min(max(amount.recorded / amount.total, 0.01), 0.99)
    return f"{share:.0%} from this study's records, the rest {otherwise}"


def _named(names: Iterable[str]) -> str:
    ordered = sorted(names)
    many = len(ordered) > _MOST_NAMED
    return f"{ordered[0]} and {len(ordered) - 1} more" if many else " and ".join(ordered)


def _say_uncounted(what: str, reasons: Mapping[str, str]) -> None:
    """Print what the estimate leaves out, one line per reason, since many checkpoints may share one."""
    for why in dict.fromkeys(reasons[name] for name in sorted(reasons)):
        names = _named(name for name in reasons if reasons[name] == why)
        console.print(f"The {what} of {names} is not counted: {why}")


def show_cost(jobs: Jobs, plan: Plan, found: Preview, request: Request | None = None) -> None:
    """Print the cost of the jobs that would run. Without `request`, assume a local run and stay offline."""
    if not found.due:
        return
    cost = total_cost(jobs, plan, found.due, _has_gpus(jobs.study, request), asks_hub=request is not None)
    download, gpu = sum(cost.downloads.values()), cost.gpu_seconds
    bound = _basis(cost.memory_bytes, "a bound by arithmetic")
    rows = [
        ("download", _bytes(download), "from the files' sizes") if download else ("download", "none", ""),
        ("disk", _bytes(cost.disk_bytes.total), f"added to results/, {_basis(cost.disk_bytes)}"),
        ("memory", _bytes(cost.memory_bytes.total), f"for the largest job, {bound}"),
        ("CPU", _hours(cost.core_seconds.total, "core-hours"), _basis(cost.core_seconds)),
        ("GPU", _hours(gpu.total, "GPU-hours"), _basis(gpu, "by arithmetic, unmeasured on a GPU"))
        if gpu.total
        else ("GPU", "none", ""),
    ]
    if cost.uncounted_downloads:
        rows[0] = ("download", f"over {_bytes(download)}" if download else "unknown", "see below")
    if not cost.uncounted_models or any("model" in job.wildcards for job in cost.counted):
        without = f", without {_named(cost.uncounted_models)}" if cost.uncounted_models else ""
        console.print(f"Estimated cost{without}:")
        width = max(len(amount) for _, amount, _ in rows)
        for name, amount, basis in rows:
            console.print(f"  {name:<8}  {amount:<{width}}  {basis}".rstrip())
        _say_uncounted("download", cost.uncounted_downloads)
        if found.waiting:
            console.print(
                f"The cost of {counted(len(found.waiting), 'GPU job')} that may rerun is not counted."
            )
        if request and request.conda:
            console.print("The conda envs are not counted.")
    _say_uncounted("cost", cost.uncounted_models)
