"""The server behind `warm`. It imports, and then only forks: it holds no data and decides nothing."""

import gc
import multiprocessing
import os
import socket
import time
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait

from isogloss.data.files.progress import CHANNEL
from isogloss.model.cards import visible_gpus
from isogloss.provenance import runner
from isogloss.provenance.warm import is_own

_IDLE_SECONDS = 300
_FORK = multiprocessing.get_context("fork")
# What these libraries import only once they are used.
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
    runner.hasten_imports("scipy" in libraries)
    for library in ("numpy", *libraries):
        # A fork cannot use CUDA once its parent has, and transformers' imports may ask for the cards.
        if library != "transformers" or not visible_gpus():
            for module in (library, *_LATER.get(library, ())):
                import_module(module)
    gc.freeze()  # or each fork's collector would copy all their pages


def _keep(listener: socket.socket, client: socket.socket) -> None:
    """Runs one job in a process of its own, so that its status is known however it ends."""
    listener.close()
    output, errors, *progress = socket.recv_fds(client, 1, 3)[1]
    os.dup2(output, 1)
    os.dup2(errors, 2)
    if progress:  # here it has another number
        os.environ[CHANNEL] = str(progress[0])
    client.sendall(b".")
    job = _FORK.Process(target=runner.main, args=[client.makefile("rb").readline()])
    job.start()
    try:
        wait([job.sentinel, client])  # the client says no more, so this is its end
    except KeyboardInterrupt:  # the job has had it too, and is removing its drafts
        job.join(1)
    job.kill()
    job.join()
    status = job.exitcode or 0
    with suppress(OSError):
        client.sendall(b"%d" % (status if status >= 0 else 128 - status))  # as a shell tells of a signal


def serve(listener: socket.socket, owner: int, libraries: list[str]) -> None:
    """Until the process `owner` has ended, or no job has come for a while."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    # These files are the first job's and Snakemake's, and whoever reads them waits until all have let go.
    for stream in range(3):
        os.dup2(nowhere, stream)
    os.closerange(3, listener.fileno())
    os.closerange(listener.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
    _import(libraries)
    last = time.monotonic()
    while time.monotonic() < last + _IDLE_SECONDS and os.path.exists(f"/proc/{owner}"):
        if wait([listener], 0.5):
            with listener.accept()[0] as client:
                if is_own(client):
                    _FORK.Process(target=_keep, args=(listener, client)).start()
                    last = time.monotonic()
