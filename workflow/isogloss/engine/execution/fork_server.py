"""The server behind `client`. It imports libraries once, and then forks a process for each job.

It also keeps the last tokenizers that jobs have asked for, which take up to a second to read. It runs no job
itself, so nothing that one job does can reach the next.
"""

import gc
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait
from pathlib import Path

from isogloss.engine.execution import runner
from isogloss.engine.execution.client import is_own
from isogloss.engine.execution.handover import (
    FORK,
    IDLE_SECONDS,
    LONGEST_GREETING,
    end,
    is_running,
    take_order,
)
from isogloss.model.cards import visible_gpus

# Submodules that these libraries import lazily.
_LATER = {
    "numpy": ["numpy.random"],
    "scipy": ["scipy.special", "scipy.stats"],
    "seaborn": ["matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf", "fontTools.subset"],
    "torch": ["safetensors.torch"],
    "transformers": [
        "transformers.models.auto.tokenization_auto",
        "transformers.models.llama.modeling_llama",
    ],
}


def _import(libraries: list[str]) -> None:
    runner.hasten_imports()
    for library in ("numpy", *libraries):
        # A fork cannot use CUDA once its parent has, and transformers' imports may ask for the cards.
        if library != "transformers" or not visible_gpus():
            for module in (library, *_LATER.get(library, ())):
                import_module(module)


def _read_tokenizer(path: bytes) -> None:
    if path:
        with suppress(Exception):  # the job will hit the same error, and report it
            from isogloss.model.vocabulary import read_tokenizer

            read_tokenizer(Path(os.fsdecode(path)))


def _supervise(listener: socket.socket, client: socket.socket, work: Callable[[bytes], None]) -> None:
    """Run one job in a process of its own, and send the client its exit status, however it ends."""
    listener.close()
    job = FORK.Process(target=work, args=[take_order(client)])
    job.start()
    try:
        wait([job.sentinel, client])  # the client sends nothing more, so readable means closed
    except KeyboardInterrupt:  # the job was interrupted too, and is removing its drafts
        job.join(1)
    end(job, client)


def serve(listener: socket.socket, owner: int, work: Callable[[bytes], None], idle_seconds: float) -> None:
    """Call `work` in a new fork for each order, until the process `owner` ends or the server is idle."""
    gc.freeze()  # otherwise each fork's garbage collector would copy every page of the imported modules
    last = time.monotonic()
    while time.monotonic() < last + idle_seconds and is_running(owner):
        if wait([listener], 0.5):
            with listener.accept()[0] as client:
                if is_own(client):
                    _read_tokenizer(client.recv(LONGEST_GREETING, socket.MSG_PEEK)[1:])
                    FORK.Process(target=_supervise, args=(listener, client, work)).start()
                    last = time.monotonic()


def serve_jobs(listener: socket.socket, owner: int, libraries: list[str]) -> None:
    """Turn this fork of a client into the server for jobs that import these libraries."""
    _import(libraries)
    serve(listener, owner, runner.main, IDLE_SECONDS)
