"""Sets outputs' modification times so that Snakemake agrees with their keys about what is current.

Copying a study, or a node's wrong clock, can leave the files with any times.
"""

import os
from collections import defaultdict
from contextlib import suppress

from isogloss.store.job import Job

_CLOCK_NS = 2 * 10**9  # some file systems keep whole seconds


def _times(path: str) -> tuple[int, int]:
    """Return the file's time and, in case it is a symbolic link, the link's own."""
    return os.stat(path).st_mtime_ns, os.lstat(path).st_mtime_ns


class Timestamps:
    def __init__(self, sentinel: str) -> None:
        self._latest = os.stat(sentinel).st_mtime_ns - _CLOCK_NS
        self._readers: dict[int, list[Job]] = defaultdict(list)  # by inode: linked files have one time

    def settle(self, job: Job) -> None:
        """Make a current job's outputs older than the launch, and no older than its inputs."""
        for path in job.inputs.values():
            self._readers[os.stat(path).st_ino].append(job)
        self._follow_inputs(job)

    def _follow_inputs(self, job: Job) -> None:
        self.date(job, max((max(_times(path)) for path in job.inputs.values()), default=0))

    def date(self, job: Job, earliest: int = 0) -> None:
        for path in (*job.outputs.values(), job.benchmark):
            if path and os.path.exists(path):
                own = _times(path)
                time = min(max(*own, earliest), self._latest)
                with suppress(OSError):  # a dry run of a study that is read-only
                    if own != (time, time):
                        for follow in (True, False):
                            os.utime(path, ns=(time, time), follow_symlinks=follow)
                        for reader in self._readers[os.stat(path).st_ino]:
                            self._follow_inputs(reader)
