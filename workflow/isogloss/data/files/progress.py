"""Says every few seconds how much of a large file has been read."""

import os
import sys
import time
from pathlib import Path

CHANNEL = "ISOGLOSS_PROGRESS_DESCRIPTOR"
_SECONDS_BETWEEN_LINES = 3

# A prefix for a rule's command. A job's output goes to its log, so progress goes to Snakemake's instead.
WITH_PROGRESS = f"exec 3>&1; export {CHANNEL}=3; "


class Progress:
    def __init__(self, path: Path) -> None:
        self._path, self._size, self._last_line = path, path.stat().st_size, time.monotonic()

    def reach(self, position: int) -> None:
        if time.monotonic() - self._last_line < _SECONDS_BETWEEN_LINES:
            return
        self._last_line = time.monotonic()
        line = f"Reading {self._path}: {position / self._size:.0%} of {self._size / 1e6:.0f} MB.\n"
        if CHANNEL in os.environ:
            os.write(int(os.environ[CHANNEL]), os.fsencode(line))
        else:
            sys.stderr.write(line)
