"""Starts a job as a fork of a Python that has imported its libraries, which is often most of its time.

Snakemake runs this module as it would the runner: it ends when the job does and with its status, and
stopping it stops the job. The first job to need some libraries leaves a server behind for the next ones.
"""

import hashlib
import json
import os
import socket
import struct
import sys
from contextlib import suppress

from isogloss.data.files.progress import CHANNEL


def is_own(connection: socket.socket) -> bool:
    """An address outside the file system has no permissions, so each end asks who is at the other."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    return bool(struct.unpack("iII", credentials)[1] == os.getuid())


def _address(owner: int, libraries: list[str]) -> str:
    """Libraries read the environment as they load, so jobs share a server only if they share all of it."""
    circumstances = json.dumps([owner, libraries, sys.executable, os.getcwd(), sorted(os.environ.items())])
    return f"\0isogloss-{hashlib.sha256(circumstances.encode()).hexdigest()}"


def _ensure_server(address: str, owner: int, libraries: list[str]) -> None:
    with socket.socket(socket.AF_UNIX) as listener, suppress(OSError):  # the address is taken: there is one
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        if not os.fork():
            try:
                from isogloss.provenance.warm_server import serve

                serve(listener, owner, libraries)
            finally:
                os._exit(0)


def _ask(address: str, order: bytes) -> int | None:
    """The job's exit status, or None if no server has taken it."""
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(address)
            if not is_own(server):
                return None
            progress = [int(os.environ[CHANNEL])] if CHANNEL in os.environ else []
            socket.send_fds(server, [b"."], [sys.stdout.fileno(), sys.stderr.fileno(), *progress])
            if not server.recv(1):
                return None
        except OSError:
            return None
        server.sendall(order + b"\n")
        return int(server.recv(8) or 1)


def main() -> None:
    order = sys.stdin.buffer.read()
    if warm := json.loads(order)["warm"]:
        _ensure_server(address := _address(**warm), **warm)
        if (status := _ask(address, order)) is not None:
            sys.exit(status)
    from isogloss.provenance import runner

    runner.main(order)


if __name__ == "__main__":
    main()
