"""What one launch of Snakemake tells all its jobs, and the command that hands a job to its step."""

import json
import shlex
import sys
import uuid
from dataclasses import dataclass

from isogloss import bundle, layout
from isogloss.provenance.code import code_digest, is_checked_today, needs_scipy
from isogloss.provenance.job import Job
from isogloss.provenance.revision import revision
from isogloss.storage.drafts import drafting

EVERYTHING = "*"
# -P keeps the study's own files off the import path.
RUNNER = ["-P", "-m", "isogloss.provenance.runner"]


@dataclass(frozen=True)
class Launch:
    commit: str | None  # asked of git here, because compute nodes may lack it
    modified: bool | None
    forced: list[str]  # rules, steps and files
    identity: str  # Snakemake forgives a newer small file whose bytes are the same

    @classmethod
    def begin(cls, forced: list[str]) -> "Launch":
        launch = cls(**revision(bundle.ROOT), forced=forced, identity=uuid.uuid4().hex)
        with drafting(layout.LAUNCH) as draft:
            draft.write_text(json.dumps(vars(launch)))
        return launch

    @classmethod
    def read(cls) -> "Launch":
        return cls(**json.loads(layout.LAUNCH.read_bytes()))

    def forces(self, job: Job) -> bool:
        return not {EVERYTHING, job.rule, job.step, *job.outputs.values()}.isdisjoint(self.forced)

    def order(self, job: Job, seed: int) -> str:
        """All that the runner is told."""
        code = {"code": code_digest(job.code), "checked": is_checked_today(job.step, job.code)}
        return json.dumps(
            {
                "job": vars(job),
                "forced": self.forces(job),
                "scipy": needs_scipy(job.code),
                "revision": {"commit": self.commit, "modified": self.modified},
                "recorded": {"seed": seed, **code},
            }
        )


def shell_command(in_conda: bool) -> str:
    """printf is built into the shell, so no limit on the length of arguments applies."""
    python = ["env", f"PYTHONPATH={layout.IMPORT_ROOT}", "python"] if in_conda else [sys.executable]
    command = shlex.join(python + RUNNER).replace("{", "{{").replace("}", "}}")
    return f"printf %s {{params.job:q}} | {command} > {{log:q}} 2>&1"
