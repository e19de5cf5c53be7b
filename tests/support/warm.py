"""A stand-in for `python -m`, whose processes are forked from one that has imported the slow libraries.

On a tiny model a job is nearly all imports. Under the stand-in, `sys.executable` names it too, so Snakemake
and each job start in the same way. They are still processes of their own. Those that are given a PYTHONPATH
import isogloss afresh.
"""

import atexit
import gc
import importlib
import json
import multiprocessing
import os
import pkgutil
import runpy
import socket
import socketserver
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

_LIBRARIES = """
    snakemake.api snakemake.cli pydantic langcodes rich.console ruamel.yaml typer jinja2 wordfreq pulp
    seaborn matplotlib.backends.backend_agg matplotlib.backends.backend_pdf fontTools.subset
    transformers.models.auto.modeling_auto transformers.models.auto.tokenization_auto
    transformers.models.llama.modeling_llama
"""
_LEFT_OUT = ("__main__", ".adapter")  # the one runs, and the other needs peft, which is slow
_OWN_PATH = os.environ.get("PYTHONPATH", "")
_STAND_IN = """#!{python} -IS
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect({address!r})
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(json.dumps([sys.argv, dict(os.environ), os.getcwd()]).encode())
    server.shutdown(socket.SHUT_WR)
    sys.exit(int(server.recv(8)))
"""


def _run_module(streams, words, environment, folder):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = os.fdopen(0, closefd=False)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    importlib.reload(sys.modules["huggingface_hub.constants"])  # it reads the environment
    os.environ["ISOGLOSS_COLD_STARTS"] = "1"  # or each launch would start a server of isogloss's own as well
    if (asked := environment.get("PYTHONPATH", "")) != _OWN_PATH:
        sys.path[:0] = filter(None, asked.split(os.pathsep))
        for name in [name for name in sys.modules if name.startswith("isogloss")]:
            del sys.modules[name]
    sys.executable, sys.argv = words[0], words[words.index("-m") + 1 :]
    sys.modules.pop(sys.argv[0], None)
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


class _Request(socketserver.StreamRequestHandler):
    def handle(self):
        streams = socket.recv_fds(self.request, 1, 3)[1]
        process = multiprocessing.get_context("fork").Process(
            target=_run_module, args=(streams, *json.load(self.rfile))
        )
        process.start()
        process.join()
        self.wfile.write(b"%d" % process.exitcode)


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    def service_actions(self):
        super().service_actions()
        if os.getppid() != self.parent:
            sys.exit()


def _serve(address):
    gc.disable()
    sys.modules["scipy"] = None  # as the runner hides it from these libraries
    for name in _LIBRARIES.split():
        importlib.import_module(name)
    del sys.modules["scipy"]
    for module in pkgutil.walk_packages(importlib.import_module("isogloss").__path__, "isogloss."):
        if not module.name.endswith(_LEFT_OUT):
            importlib.import_module(module.name)
    gc.freeze()
    gc.enable()
    with _Server(address, _Request) as server:
        server.parent = os.getppid()
        print("ready", flush=True)
        server.serve_forever()


@cache
def warm_python():
    """The stand-in's path. Its server ends with this process."""
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    address, stand_in = f"{folder.name}/socket", Path(folder.name, "python")
    server = subprocess.Popen([sys.executable, "-P", __file__, address], stdout=subprocess.PIPE)
    assert server.stdout.readline() == b"ready\n"
    atexit.register(server.terminate)
    stand_in.write_text(_STAND_IN.format(python=sys.executable, address=address))
    stand_in.chmod(0o755)
    return stand_in


if __name__ == "__main__":
    _serve(sys.argv[1])
