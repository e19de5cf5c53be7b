"""Lists and cancels the submissions of the study in the working folder, which are known by their names."""

import os
import re
import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from isogloss.store.hashes import bytes_hash

CONTROLLER = "controller"
_PLUGINS_COMMENT = re.compile(r"^rule_(.+-\d+)_.*")  # the plugin's comment wraps the group's name
_ENDED = {
    "COMPLETED",
    "CANCELLED",
    "FAILED",
    "TIMEOUT",
    "PREEMPTED",
    "NODE_FAIL",
    "BOOT_FAIL",
    "DEADLINE",
    "OUT_OF_MEMORY",
}


class Submission(NamedTuple):
    id: str
    state: str
    reason: str  # SLURM's reason code for waiting
    label: str  # `controller`, or its group, such as `sweeps-llama-2`

    @property
    def is_live(self) -> bool:
        return self.state not in _ENDED


def ask_slurm(*words: str, patience: float = 30) -> str | None:
    """Return what one of SLURM's commands prints, or None if it is absent, fails or takes too long."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))}
    try:
        return subprocess.check_output(words, text=True, stderr=subprocess.DEVNULL, timeout=patience, env=own)
    except (OSError, subprocess.SubprocessError):
        return None


def name_prefix() -> str:
    """Return the prefix of this study's SLURM job names. A copy of the study has a different one."""
    return f"isogloss-{bytes_hash(os.fsencode(os.getcwd()))[:12]}"


def submissions(user: int | None = None, patience: float = 30) -> list[Submission] | None:
    """Return the study's submissions that SLURM still knows of, or None if it does not answer."""
    owner = f"--user={os.getuid() if user is None else user}"
    listing = ask_slurm(
        "squeue", "--noheader", "--all", "--states=all", owner, "--format=%j|%i|%T|%r|%k", patience=patience
    )
    if listing is None:
        return None
    rows = (line.split("|", 4) for line in listing.splitlines() if line.startswith(f"{name_prefix()}_"))
    return [Submission(row[1], row[2], row[3], _PLUGINS_COMMENT.sub(r"\1", row[4])) for row in rows]


def live_submissions(user: int | None = None) -> list[Submission]:
    return [each for each in submissions(user) or () if each.is_live]


def cancel(chosen: Iterable[Submission]) -> None:
    if ids := [each.id for each in chosen]:
        ask_slurm("scancel", *ids)
