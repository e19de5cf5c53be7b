"""What one launch of Snakemake tells all its jobs, and the command that hands a job to its step."""

import json
import os
import shlex
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

from isogloss import bundle, layout
from isogloss.provenance.code import code_digest, is_checked_today, slow_libraries
from isogloss.provenance.job import Job
from isogloss.provenance.revision import revision
from isogloss.storage.drafts import drafting

EVERYTHING = "*"
SAME_LAUNCH = "ISOGLOSS_LAUNCH"  # one for all attempts of a run, so that none repeats a forced job
COLD_STARTS = "ISOGLOSS_COLD_STARTS"
# -P keeps the study's own files off the import path.
RUNNER = ["-P", "-m", "isogloss.provenance.warm"]


@dataclass(frozen=True)
class Launch:
    commit: str | None  # asked of git here, because compute nodes may lack it
    modified: bool | None
    forced: list[str]  # rules, steps and files
    identity: str  # Snakemake forgives a newer small file whose bytes are the same
    snapshot: str | None = None  # None for a launch that runs no job
    name: str = ""

    @classmethod
    def begin(cls, forced: list[str], snapshot: str | None) -> "Launch":
        identity = uuid.uuid4().hex
        launch = cls(
            **revision(bundle.ROOT),
            forced=forced,
            identity=identity,
            snapshot=snapshot,
            name=os.environ.get(SAME_LAUNCH, identity),
        )
        with drafting(Path(launch.path)) as draft:
            draft.write_text(json.dumps(vars(launch)))
        return launch

    @classmethod
    def read(cls) -> "Launch":
        return cls(**json.loads(layout.LAUNCH.read_bytes()))

    @property
    def path(self) -> str:
        """A dry run has a file of its own, so that it leaves a running launch alone."""
        return str(layout.LAUNCH if self.snapshot else layout.PREVIEW)

    def forces(self, job: Job) -> bool:
        return not {EVERYTHING, job.rule, job.step, *job.outputs.values()}.isdisjoint(self.forced)

    def order(self, job: Job, changed: str | None = None, warm: bool = False) -> str:
        """All that the runner is told. It stops at once if a file has `changed` under the job.

        With `warm`, the job starts as a fork wherever it can.
        """
        code = {"code": code_digest(job.code), "checked": is_checked_today(job.step, job.code)}
        libraries = slow_libraries(job.code)
        # Outside Linux, system libraries do not survive a fork. Snakemake's `benchmark:` would not see one.
        warm &= sys.platform == "linux" and not (libraries is None or job.benchmark or os.getenv(COLD_STARTS))
        return json.dumps(
            {
                "job": vars(job),
                "forced": self.forces(job),
                "changed": changed,
                "snapshot": self.snapshot,
                "scipy": libraries is None or "scipy" in libraries,
                "warm": {"owner": os.getpid(), "libraries": libraries} if warm else None,
                "revision": {"commit": self.commit, "modified": self.modified},
                "recorded": {"launch": self.name, **code},
            }
        )


def shell_command(in_conda: bool) -> str:
    """printf is built into the shell, so no limit on the length of arguments applies."""
    python = ["env", f"PYTHONPATH={layout.IMPORT_ROOT}", "python"] if in_conda else [sys.executable]
    command = shlex.join(python + RUNNER).replace("{", "{{").replace("}", "}}")
    return f"printf %s {{params.job:q}} | {command} > {{log:q}} 2>&1"
