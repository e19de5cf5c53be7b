"""The command in a process of its own, forked from one that has already imported its slow libraries."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["snakemake.api", "langcodes", "rich.console", "ruamel.yaml", "typer"])


def _command(arguments, environment, output):
    file = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(file, 1)
    os.dup2(file, 2)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["isogloss", *arguments]
    from isogloss.cli.app import main

    main()


def fork_isogloss(words, env, timeout):
    """`env` comes too late for variables that Python reads as it starts."""
    arguments = list(map(str, words))
    with tempfile.NamedTemporaryFile() as output:
        process = _SERVER.Process(target=_command, args=(arguments, os.environ | env, output.name))
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        return subprocess.CompletedProcess(arguments, process.exitcode, Path(output.name).read_text())
