"""A worker runs heavy jobs one after another in one process, so that they share a loaded model and a GPU.

These jobs cannot be forks, because a fork cannot use its parent's GPU and some sites allow only one process
on a card. To keep jobs independent, a worker exits when a job fails, and frees any model that a job changed.
"""

import json
import socket
import sys
import time
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path

from isogloss.engine.execution import runner
from isogloss.engine.execution.agenda import Agenda
from isogloss.engine.execution.client import is_own
from isogloss.engine.execution.handover import FORK, IDLE_SECONDS, end, is_running, let_go, take_order
from isogloss.engine.execution.usage import forget_peak_memory
from isogloss.model.cards import is_card_awaited
from isogloss.model.resident import Resident

# How long an idle worker may hold a GPU or memory that others need. It is enough for its next job to arrive.
_SECONDS_IN_THE_WAY = 3


class _Worker:
    def __init__(self, owner: int, number: int) -> None:
        self._owner, self._number = owner, number
        self._resident, self._last_job = Resident(), time.monotonic()
        self._agenda: Agenda | None = None  # none in a submission, which frees its GPU when it ends
        self._needed: set[str] | None = None

    def run(self, written: bytes) -> None:
        if not self._agenda and (local := json.loads(written)["worker"]["local"]):
            self._agenda = Agenda(Path(local["agenda"]))
            # Jobs take the first idle worker, so worker n shares the spare memory with at least n others.
            self._resident.spare_megabytes = local["spare_megabytes"] / (self._number + 1)
        forget_peak_memory()
        runner.main(written, self._resident)
        self._resident.keep_only(None)
        self._last_job = time.monotonic()

    def is_needed(self) -> bool:
        """Return whether another job may come. Also free the models that no remaining job needs."""
        if self._agenda:
            if (needed := self._agenda.models_to_come()) is None:
                return False
            if needed != self._needed:
                self._resident.keep_only(needed)
                self._needed = needed
        idle = time.monotonic() - self._last_job
        is_in_the_way = idle > _SECONDS_IN_THE_WAY and (is_card_awaited() or self._resident.crowds_memory())
        return idle < IDLE_SECONDS and is_running(self._owner) and not is_in_the_way


def _work(listener: socket.socket, supervisor: socket.socket, worker: _Worker) -> None:
    while worker.is_needed():
        if not wait([listener], 0.5):
            continue
        with listener.accept()[0] as client:
            if not is_own(client):
                continue
            order = take_order(client)
            socket.send_fds(supervisor, [b"."], [client.fileno()])
        worker.run(order)  # a failure ends this process, with the job's message and status
        sys.stdout.flush()
        sys.stderr.flush()
        let_go()
        supervisor.sendall(b".")


def serve_in_turn(listener: socket.socket, owner: int, number: int) -> None:
    """Start a worker, and tell each of its clients how their job ended, even if the worker was killed."""
    ours, theirs = socket.socketpair()
    worker = FORK.Process(target=partial(_work, listener, theirs, _Worker(owner, number)))
    worker.start()
    listener.close()
    theirs.close()
    while clients := socket.recv_fds(ours, 1, 1)[1]:
        with socket.socket(fileno=clients[0]) as client:
            try:
                # The client sends nothing more, so if its socket is readable, it has exited.
                has_succeeded = wait([ours, client]) == [ours] and ours.recv(1)
            except KeyboardInterrupt:
                has_succeeded = False
                worker.join(1)  # the job was interrupted too, and is removing its drafts
            if not has_succeeded:
                return end(worker, client)
            with suppress(OSError):
                client.sendall(b"0")
    return None
