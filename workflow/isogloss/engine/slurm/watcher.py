"""Watches a launch's submissions for what Snakemake's plugin misses.

The plugin waits for ever for a submission that was preempted, that has left the queue, or that asks for more
than the site allows. It does not say why one waits, either.
"""

import re
import time
from collections.abc import Callable
from pathlib import Path

from isogloss.engine.failures import LATER, LOST, RAN_OUT, Failure
from isogloss.engine.slurm.placement import BUSY, where_to_fix
from isogloss.engine.slurm.queue import Submission, cancel, submissions
from isogloss.engine.slurm.scripts import REFUSALS

_SUBMITTED = re.compile(r"has been submitted with SLURM jobid (\S+) \(log: (.*)\)\.$")
_ORDINARY = ("None", "Priority", "Resources")  # normal reasons to wait, which are not reported
_HOPELESS = re.compile(
    r"Partition(TimeLimit|NodeLimit|Config)|MaxMemPerLimit|BadConstraints|Invalid(Account|QOS)|NotAllowed"
    r"|Max\w+Per(Job|Node)|QOSMin"
)
_VANISHED = "VANISHED"
_STRANDED = {"PREEMPTED": "SLURM preempted it.", _VANISHED: "It has vanished from SLURM's queue."}
# Patterns for the submission's SLURM state or its log, each with a message and a kind of setback.
_ENDINGS = {
    r"TIMEOUT|DUE TO TIME LIMIT": ("SLURM stopped it at its time limit.", RAN_OUT),
    r"OUT_OF_MEMORY|oom.kill|Out Of Memory|[Ee]xceeded .*memory limit": (
        "SLURM stopped it for using too much memory.",
        RAN_OUT,
    ),
    r"PREEMPTED|DUE TO PREEMPTION": (_STRANDED["PREEMPTED"], LOST),
    r"NODE_FAIL|BOOT_FAIL|DUE TO NODE FAILURE": ("Its node failed.", LOST),
}
_LONGEST_SILENCE = 400  # seconds; the plugin asks SLURM at least every 180


class Watcher:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell, self._read = tell, REFUSALS.stat().st_size
        self._logs: dict[str, Path] = {}
        self._known: dict[str, Submission] = {}
        self._hopeless: dict[str, str] = {}
        self._idle_since: float | None = None
        self.most_at_once: int | None = None  # how many submissions SLURM accepted before it refused more

    @property
    def live(self) -> list[Submission]:
        return [each for each in list(self._known.values()) if each.is_live and each.state != _VANISHED]

    def note(self, message: str) -> None:
        """Learn of a new submission from one of the plugin's messages."""
        if found := _SUBMITTED.search(message):
            self._logs[found[1]], self._idle_since = Path(found[2]), None
            self._known[found[1]] = Submission(found[1], "PENDING", "None", f"SLURM job {found[1]}")

    def look(self) -> bool:
        """Ask SLURM about the submissions, and return whether it has answered."""
        before = dict(self._known)  # copy first, or a job submitted meanwhile would seem to have vanished
        if (listed := submissions()) is None:
            return False
        queue = {each.id: each for each in listed}
        for old in before.values():
            new = self._known[old.id] = queue.get(old.id) or (
                old._replace(state=_VANISHED) if old.is_live else old
            )
            if new.state != "PENDING" or new.reason in _ORDINARY:
                continue
            if new.reason != old.reason:
                self._tell(f"SLURM holds {new.label} (job {new.id}): {new.reason}.")
            elif _HOPELESS.search(new.reason):  # twice in a row, since some reasons pass within seconds
                self._hopeless[new.id] = new.reason
                cancel([new])
        return True

    def stranded(self) -> list[Failure]:
        """Return the lost submissions, once Snakemake is waiting for nothing else.

        Call it after each `look` during which Snakemake is running no local job.
        """
        if self.live or not self._known:
            return []
        if self._idle_since is None:  # Snakemake may be about to submit more
            self._idle_since = time.monotonic()
            return []
        lost = [each for each in list(self._known.values()) if each.state in _STRANDED]
        if not lost and time.monotonic() > self._idle_since + _LONGEST_SILENCE:
            return [
                Failure("A submission", "SLURM forgot it before Snakemake had asked.", REFUSALS.parent, LOST)
            ]
        return [Failure(each.label, _STRANDED[each.state], self._logs[each.id], LOST) for each in lost]

    def explain(self, name: str, log: Path | None) -> Failure | None:
        """Explain a failed submission if SLURM has refused or ended it. One that was refused has no `log`."""
        if log is None:
            with REFUSALS.open(errors="replace") as file:
                file.seek(self._read)
                reason = (
                    file.read().strip().rpartition("\n\n")[2] or "Snakemake's plugin could not submit it."
                )
            if BUSY.search(reason):
                self.look()
                self.most_at_once = len(self.live) or None
            cause = f"SLURM refused it: {' '.join(reason.replace('sbatch: error:', '').split())}"
            return Failure(name, cause, REFUSALS, LATER if BUSY.search(reason) else None)
        if reason := self._hopeless.get(log.stem, ""):
            cause = f"SLURM would never have started it ({reason}), so it was cancelled. {where_to_fix()}"
            return Failure(
                name, f"{cause} If the limit is on time or memory, set `max_time` or `max_memory`.", log
            )
        self.look()
        state = self._known[log.stem].state if log.stem in self._known else ""
        said = state + (log.read_text(errors="replace") if log.is_file() else "")
        endings = (ending for pattern, ending in _ENDINGS.items() if re.search(pattern, said))
        return next((Failure(name, cause, log, kind) for cause, kind in endings), None)
