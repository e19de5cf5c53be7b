"""Locks a study for one run, cleans up after a killed run, and stops a run on request.

The controller is the `isogloss run` process that directs a run.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from isogloss import layout
from isogloss.engine.events import signal_tree
from isogloss.engine.locks import HELD, controller_lock, in_use, require_no_work
from isogloss.engine.slurm.queue import CONTROLLER, Submission, cancel, live_submissions
from isogloss.engine.status import FAILED, FINISHED, IDLE, RUNNING, SECONDS_BETWEEN_WRITES, Status
from isogloss.errors import UserError
from isogloss.names import counted

_STOPPED = "It was stopped."
_SECONDS_TO_STOP = 60


def left_in_queue(last: Status | None) -> list[Submission]:
    """Return the submissions that a killed controller has left behind."""
    if not (last and last.on_cluster and last.state == RUNNING):
        return []
    return [each for each in live_submissions(last.user) if each.label != CONTROLLER]


def refuse_if_alive(last: Status | None) -> None:
    if last and last.is_alive():
        raise in_use()


@contextmanager
def _reporting(status: Status) -> Iterator[None]:
    """Rewrite the status file regularly, and interrupt this process when `isogloss stop` asks."""
    ended = threading.Event()

    def report() -> None:
        is_stopping = False
        while not ended.wait(SECONDS_BETWEEN_WRITES):
            with suppress(OSError):  # on a full disk the jobs fail and report it
                status.write()
            if not is_stopping and (is_stopping := layout.STOP.exists()):
                os.kill(os.getpid(), signal.SIGINT)

    status.state = RUNNING
    status.write()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell leaves it ignored
    # SLURM ends a batch controller with SIGTERM. That must not cancel the submissions, which its successor
    # takes over.
    if not status.is_batch_job:
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    (thread := threading.Thread(target=report, daemon=True)).start()
    try:
        yield
        status.state = FINISHED if status.state == RUNNING else status.state
    except KeyboardInterrupt:
        status.state, status.note = IDLE, _STOPPED
        raise
    except BaseException as error:
        status.state, status.note = FAILED, "" if isinstance(error, SystemExit) else str(error)
        raise
    finally:
        ended.set()
        thread.join()
        status.waiting = []
        with suppress(OSError):
            status.write()


@contextmanager
def controlling(status: Status, tell: Callable[[str], None], seconds: float) -> Iterator[None]:
    """Lock the study and publish `status` during the block. Refuse if another run is active.

    If a killed controller left submissions running, wait for them and poll every `seconds`, since their time
    is already spent. Those that have not started are cancelled and planned again.
    """
    with controller_lock():
        last = Status.read()
        if not status.is_batch_job:  # SLURM starts a batch controller only after the previous one has ended
            refuse_if_alive(last)
            layout.STOP.unlink(missing_ok=True)
        is_unlocking = bool(last and last.has_left_the_locks())
        if not (left := left_in_queue(last)):
            require_no_work(is_unlocking)
        with _reporting(status):
            if left:
                status.on_cluster = True
                tell(f"A killed run has left {counted(len(left), 'submission')}. Waiting for those that run.")
                while left:
                    cancel(each for each in left if each.state == "PENDING")
                    time.sleep(seconds)
                    left = left_in_queue(last)
                require_no_work(is_unlocking)
            yield


def _wait_until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.5)


def _kill_orphans() -> int:
    """Kill the processes that this study's killed controller left on this machine. Return how many."""
    count = 0
    for process in psutil.process_iter(["environ"]):
        environment = process.info["environ"] or {}
        if environment.get(HELD, "").partition(" ")[2] == os.getcwd() and process.pid != os.getpid():
            with suppress(psutil.Error):
                process.kill()
                count += 1
    return count


def stop_study() -> tuple[bool, int]:
    """Stop the run and unlock the study. Return whether it was active, and how many SLURM jobs it had."""
    last = Status.read()
    if (
        last
        and last.state == RUNNING
        and last.user != os.getuid()
        and (last.is_alive() or left_in_queue(last))
    ):
        raise UserError("This run is another person's. Ask them to stop it.")
    was_alive, queued = bool(last and last.is_alive()), live_submissions() if last and last.on_cluster else []
    if last and was_alive:
        layout.STOP.touch()
        cancel(each for each in queued if each.label == CONTROLLER)
        _wait_until(lambda: not (now := Status.read()) or not now.is_alive())
        if (now := Status.read()) and now.is_alive() and now.process():
            signal_tree(now.pid, signal.SIGKILL)
    if last and last.on_cluster:
        cancel(live_submissions())
        _wait_until(lambda: not live_submissions())
    orphans = _kill_orphans()
    with controller_lock(patience=10):
        require_no_work(unlocking=True)
        if (last := Status.read()) and last.state == RUNNING:
            last.state, last.note, last.waiting = IDLE, _STOPPED, []
            last.write()
    return was_alive or bool(orphans or queued), len(queued)
