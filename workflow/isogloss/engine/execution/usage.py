"""Measures the time and memory that a job took, in the columns of Snakemake's benchmark files.

Snakemake's own `benchmark:` would measure the small client that waits for a job, and not the job.
"""

import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from isogloss import layout
from isogloss.storage.drafts import drafting

_COLUMNS = "s h:m:s max_rss max_vms max_uss max_pss io_in io_out mean_load cpu_time".split()  # noqa: SIM905
_BLOCKS_TO_A_MB = 2048


def peak_megabytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit >> 20


def forget_peak_memory() -> None:
    """Reset the process's peak memory to its current use, where Linux allows that."""
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def benchmark_path(log: str) -> Path:
    return (layout.BENCHMARKS / Path(log).relative_to(layout.LOGS)).with_suffix(".tsv")


@contextmanager
def benchmarked(log: str) -> Iterator[None]:
    clock, before = time.monotonic(), resource.getrusage(resource.RUSAGE_SELF)
    yield
    seconds, used = time.monotonic() - clock, resource.getrusage(resource.RUSAGE_SELF)
    busy = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
    measured = {
        "s": round(seconds, 2),
        "h:m:s": timedelta(seconds=int(seconds)),
        "max_rss": peak_megabytes(),
        "io_in": round((used.ru_inblock - before.ru_inblock) / _BLOCKS_TO_A_MB, 2),
        "io_out": round((used.ru_oublock - before.ru_oublock) / _BLOCKS_TO_A_MB, 2),
        "mean_load": round(100 * busy / seconds, 2),
        "cpu_time": round(busy, 2),
    }
    with drafting(benchmark_path(log)) as draft:
        values = (str(measured.get(name, "NA")) for name in _COLUMNS)
        draft.write_text("\t".join(_COLUMNS) + "\n" + "\t".join(values) + "\n")
