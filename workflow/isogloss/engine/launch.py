"""A launch is one start of Snakemake. It gives each job an order: the JSON that the job's runner reads."""

import json
import os
import shlex
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isogloss import bundle, layout
from isogloss.data.files.progress import WITH_PROGRESS
from isogloss.engine.code_digest import code_digest, is_checked_today, slow_libraries
from isogloss.engine.revision import revision
from isogloss.storage.drafts import drafting
from isogloss.store.job import Job

EVERYTHING = "*"
SAME_LAUNCH = "ISOGLOSS_LAUNCH"  # shared by a run's launches, so a forced job runs only once
FOR_CLUSTER = "ISOGLOSS_FOR_CLUSTER"  # set in all launches of a run with --slurm, those on the login node too
COLD_STARTS = "ISOGLOSS_COLD_STARTS"
# -P keeps the study's own files off the import path.
RUNNER = ["-P", "-m", "isogloss.engine.execution.client"]


@dataclass(frozen=True)
class Launch:
    commit: str | None  # read at launch, because compute nodes may lack git
    modified: bool | None
    forced: list[str]  # rules, steps and files
    identity: str  # makes each launch's file differ: Snakemake ignores a newer file with the same bytes
    snapshot: str | None = None  # None for a launch that runs no job
    name: str = ""

    @classmethod
    def new(cls, forced: list[str], snapshot: str | None) -> "Launch":
        identity = uuid.uuid4().hex
        name = os.environ.get(SAME_LAUNCH, identity)
        return cls(**revision(bundle.ROOT), forced=forced, identity=identity, snapshot=snapshot, name=name)

    def written(self) -> "Launch":
        """Write the launch to its file, which is also every job's input `due`, and return it."""
        with drafting(Path(self.path)) as draft:
            draft.write_text(json.dumps(vars(self)))
        return self

    @classmethod
    def read(cls) -> "Launch":
        return cls(**json.loads(layout.LAUNCH.read_bytes()))

    @property
    def path(self) -> str:
        """The launch's file. A dry run has another, so that it leaves a running launch alone."""
        return str(layout.LAUNCH if self.snapshot else layout.PREVIEW)

    def forces(self, job: Job) -> bool:
        return not {EVERYTHING, job.rule, job.step, *job.outputs.values()}.isdisjoint(self.forced)

    def order(
        self, job: Job, changed: str | None = None, warm: bool = False, local: dict[str, Any] | None = None
    ) -> str:
        """Return, as JSON, all that the runner needs to run this job.

        If `changed` names a file that has changed since the launch, the job stops at once. With `warm`, a
        light job is forked from a server and a heavy job runs in a worker, where possible. `local` has the
        settings of a worker outside a cluster.
        """
        code = {"code": code_digest(job.code), "checked": is_checked_today(job.step, job.code)}
        libraries = slow_libraries(job.code)
        # Outside Linux, system libraries do not survive a fork. Snakemake's `benchmark:` cannot measure one.
        warm &= sys.platform == "linux" and not (libraries is None or job.benchmark or os.getenv(COLD_STARTS))
        return json.dumps(
            {
                "job": vars(job),
                "forced": self.forces(job),
                "changed": changed,
                "snapshot": self.snapshot,
                "warm": {"owner": os.getpid(), "libraries": libraries} if warm else None,
                "worker": {"cards": job.options.get("gpus", 1), "local": local} if job.gpu else None,
                "revision": {"commit": self.commit, "modified": self.modified},
                "recorded": {"launch": self.name, **code},
            }
        )


def shell_command(in_conda: bool) -> str:
    """Return every rule's `shell:`. printf is built into the shell, so an order may be of any length."""
    python = ["env", f"PYTHONPATH={layout.IMPORT_ROOT}", "python"] if in_conda else [sys.executable]
    command = shlex.join(python + RUNNER).replace("{", "{{").replace("}", "}}")
    return f"{WITH_PROGRESS}printf %s {{params.job:q}} | {command} > {{log:q}} 2>&1"
