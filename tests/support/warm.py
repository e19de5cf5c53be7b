"""A stand-in for `python -m`, whose processes are forks of isogloss's own fork server.

On a tiny model, a command is nearly all imports. A run's server serves that run's jobs alone, and this one
serves the tests' commands. `sys.executable` names the stand-in, so Snakemake and each job start from it too.
"""

import atexit
import gc
import importlib
import json
import math
import os
import pkgutil
import runpy
import socket
import subprocess
import sys
import tempfile
import warnings
from functools import cache
from pathlib import Path

from isogloss import bundle
from isogloss.data.files.progress import CHANNEL
from isogloss.engine.execution.fork_server import serve
from isogloss.engine.launch import COLD_STARTS

_LIBRARIES = """
    snakemake.api snakemake.cli pydantic langcodes rich.console ruamel.yaml typer jinja2 wordfreq pulp
    seaborn matplotlib.backends.backend_agg matplotlib.backends.backend_pdf fontTools.subset
    transformers.models.auto.modeling_auto transformers.models.auto.tokenization_auto
    transformers.models.llama.modeling_llama
"""
_LEFT_OUT = ("__main__", ".adapter")  # the one runs, and the other needs peft, which is slow
_STAND_IN = """#!{python} -IS
import json, os, sys
sys.path.insert(0, {root!r})
from isogloss.engine.execution.client import ask
status = ask({address!r}, json.dumps([sys.argv, dict(os.environ), os.getcwd()]).encode())
sys.exit("the tests' fork server is gone" if status is None else status)
"""


def _run_module(order):
    words, environment, folder = json.loads(order)
    sys.stdin = os.fdopen(0, closefd=False)
    os.chdir(folder)
    channel = {CHANNEL: os.environ[CHANNEL]} if CHANNEL in environment else {}
    os.environ.clear()
    os.environ.update(environment | channel | {COLD_STARTS: "1"})  # or each launch would start a server too
    importlib.reload(importlib.import_module("huggingface_hub.constants"))  # it reads the environment
    sys.executable, sys.argv = words[0], words[words.index("-m") + 1 :]
    warnings.filterwarnings("ignore", category=RuntimeWarning, module="runpy")  # that it was imported before
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


def _fill_caches():
    """Reads the constant data that nearly every command and job would otherwise read again."""
    from transformers.conversion_mapping import get_checkpoint_conversion_mapping

    from isogloss.analyses.generation.identifier import identify
    from isogloss.data.frequency import common_zipfs, zipf
    from isogloss.engine.code_digest import digest_now
    from isogloss.languages import table_names

    common_zipfs([])
    for code in ("en", "de", "fr"):
        zipf("a", code)
        table_names(code)
    identify("a")
    get_checkpoint_conversion_mapping("llama")
    for step in ("summary.report", "generation.generation_texts", "steering.sweep"):
        digest_now(f"isogloss.analyses.{step}")


def _serve(address):
    gc.disable()
    own = pkgutil.walk_packages([str(bundle.PACKAGE)], "isogloss.")
    for name in (*_LIBRARIES.split(), *(each.name for each in own if not each.name.endswith(_LEFT_OUT))):
        importlib.import_module(name)
    _fill_caches()
    gc.enable()
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        serve(listener, os.getppid(), _run_module, idle_seconds=math.inf)


@cache
def warm_python():
    """The stand-in's path. Its server ends with this process."""
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    address, stand_in = f"{folder.name}/socket", Path(folder.name, "python")
    server = subprocess.Popen([sys.executable, "-P", __file__, address], stdout=subprocess.PIPE)
    assert server.stdout.readline() == b"ready\n"
    atexit.register(server.terminate)
    root = str(bundle.PACKAGE.parent)
    stand_in.write_text(_STAND_IN.format(python=sys.executable, root=root, address=address))
    stand_in.chmod(0o755)
    return stand_in


if __name__ == "__main__":
    _serve(sys.argv[1])
