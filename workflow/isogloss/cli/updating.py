"""Runs the workflow for the results that a command needs and the study lacks."""

import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from isogloss.audit.guard import not_current
from isogloss.cli.terminal import errors
from isogloss.engine.dag import Jobs
from isogloss.errors import UserError


def bring_up_to_date(jobs: Jobs, paths: Iterable[str]) -> None:
    if lacking := list(map(str, not_current(list(map(Path, paths)), jobs))):
        errors.print("Computing the results that this command needs.")
        words = [sys.executable, "-P", "-m", "isogloss", "run", *lacking]
        if subprocess.run(words, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode:
            raise UserError("The results that this command needs could not be computed. The cause is above.")
