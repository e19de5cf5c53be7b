"""The command that Snakemake starts for each job. It passes the job to a fork server or a worker.

Importing libraries is often most of a light job's time, and loading weights is most of a heavy job's. So the
first job that needs them starts a server, which later jobs reuse. The client exits when its job does, with
the same status, and killing the client stops the job.
"""

import gc
import hashlib
import json
import os
import socket
import struct
import sys
from contextlib import suppress

from isogloss.data.files.progress import CHANNEL

_MOST_WORKERS = 256


def is_own(connection: socket.socket) -> bool:
    """Return whether the peer is the same user. Abstract sockets have no file permissions to ensure that."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    return bool(struct.unpack("iII", credentials)[1] == os.getuid())


def _address(*particulars: object) -> str:
    """Return a server's address. It depends on the environment, which libraries read as they load."""
    circumstances = json.dumps([particulars, sys.executable, os.getcwd(), sorted(os.environ.items())])
    return f"\0isogloss-{hashlib.sha256(circumstances.encode()).hexdigest()}"


def _ensure_server(address: str, serve: str, *arguments: object) -> None:
    """Start a background server that calls the function named `serve`, unless one is at the address."""
    with socket.socket(socket.AF_UNIX) as listener, suppress(OSError):  # binding fails if a server exists
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        if not os.fork():
            try:
                from pkgutil import resolve_name

                from isogloss.engine.execution.handover import let_go

                let_go()
                os.closerange(3, listener.fileno())
                os.closerange(listener.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
                resolve_name(f"{__package__}.{serve}")(listener, *arguments)
            finally:
                os._exit(0)


def ask(address: str, order: bytes, tokenizer: str = "") -> int | None:
    """Send a server the order and this process's streams. Return the exit status, or None if it declined.

    `tokenizer` is the path of a tokenizer that the job will read, which a fork server can load in advance.
    """
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(address)
            if not is_own(server):
                return None
            progress = [int(os.environ[CHANNEL])] if CHANNEL in os.environ else []
            socket.send_fds(server, [b"." + os.fsencode(tokenizer)], [0, 1, 2, *progress])
            if not server.recv(1):
                return None
        except OSError:
            return None
        server.sendall(order + b"\n")
        return int(server.recv(8) or 1)


def _ask_fork_server(order: bytes, owner: int, libraries: list[str], tokenizer: str) -> int | None:
    # Jobs without a tokenizer get their own server, or their peak memory would include one.
    address = _address(owner, libraries, bool(tokenizer))
    _ensure_server(address, "fork_server:serve_jobs", owner, libraries)
    return ask(address, order, tokenizer)


def _ask_worker(order: bytes, owner: int, cards: int) -> int | None:
    """Send the order to the first idle worker among those for models on this number of GPUs."""
    with socket.socket(socket.AF_UNIX) as turn:
        for number in range(_MOST_WORKERS):
            address = _address(owner, cards, number)
            try:
                turn.bind(f"{address}-busy")  # a lock: only one client can hold this address
            except OSError:
                continue
            for _ in range(2):  # try twice, since the existing worker may be exiting
                _ensure_server(address, "worker:serve_in_turn", owner, number)
                if (status := ask(address, order)) is not None:
                    return status
            break
    return None


def main() -> None:
    order = sys.stdin.buffer.read()
    asked = json.loads(order)
    if warm := asked["warm"]:
        if worker := asked["worker"]:
            status = _ask_worker(order, warm["owner"], worker["cards"])
        else:
            status = _ask_fork_server(order, **warm, tokenizer=asked["job"]["inputs"].get("tokenizer", ""))
        if status is not None:
            sys.exit(status)
    from isogloss.engine.execution import runner

    runner.main(order)
    gc.freeze()  # skips a slow garbage collection over torch's objects at exit


if __name__ == "__main__":
    main()
