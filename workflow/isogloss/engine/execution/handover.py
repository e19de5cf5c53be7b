"""The server's side of the protocol with `client`: receives an order and streams, and sends the status."""

import multiprocessing
import os
import socket
from contextlib import suppress
from multiprocessing.process import BaseProcess

from isogloss.data.files.progress import CHANNEL

IDLE_SECONDS = 300
LONGEST_GREETING = 8192  # bytes: a ".", optionally followed by a tokenizer's path
FORK = multiprocessing.get_context("fork")


def is_running(owner: int) -> bool:
    return os.path.exists(f"/proc/{owner}")


def take_order(client: socket.socket) -> bytes:
    """Make the client's streams those of this process, and return its order."""
    streams = socket.recv_fds(client, LONGEST_GREETING, 4)[1]
    for number, stream in enumerate(streams[:3]):
        os.dup2(stream, number)
        os.close(stream)
    if streams[3:]:  # the progress channel has a different descriptor in this process
        os.environ[CHANNEL] = str(streams[3])
    client.sendall(b".")
    with client.makefile("rb") as lines:
        return lines.readline()


def let_go() -> None:
    """Close a job's streams. Snakemake shares them, and waits until every process has closed them."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    os.close(nowhere)
    if channel := os.environ.pop(CHANNEL, None):
        with suppress(OSError):
            os.close(int(channel))


def end(job: BaseProcess, client: socket.socket) -> None:
    """End the job's process if it still runs, and send the client its exit status."""
    job.kill()
    job.join()
    status = job.exitcode or 0
    with suppress(OSError):
        client.sendall(b"%d" % (status if status >= 0 else 128 - status))  # 128 + signal, as in a shell
