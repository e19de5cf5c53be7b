"""Starts Snakemake on the study in the working folder, and reads its events."""

import json
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import psutil

from snakemake_logger_plugin_isogloss import MARK

Event = dict[str, Any]
_SECONDS_TO_NOTICE, _SECONDS_TO_END = 2, 15
_GREETINGS = ("Using workflow specific profile", "Using profile")  # printed before any logger is set up


def _parsed(line: str) -> Event:
    try:
        return dict(json.loads(line))
    except ValueError:  # a long line can be interleaved with other output; do not end the run for that
        return {"event": "output", "message": line}


def signal_tree(pid: int, number: int) -> None:
    """Send a signal to a process and to all that it has started, as a terminal would."""
    with suppress(psutil.Error):
        for process in (*psutil.Process(pid).children(recursive=True), psutil.Process(pid)):
            with suppress(psutil.Error):
                process.send_signal(number)


def follow(
    words: Sequence[str], handle: Callable[[Event], None], environment: Mapping[str, str] | None = None
) -> int:
    """Run the command, hand over each event, and return the exit status. The first event gives its `pid`."""
    # Snakemake cancels its jobs on SIGINT, but would wait for them on SIGTERM. Ctrl-C reaches it directly,
    # and a second signal would interrupt the cancelling, so `reminder` sends one only if Snakemake has not
    # reacted. Its SLURM plugin may then sleep for minutes, so `deadline` kills it.
    reminder = threading.Timer(_SECONDS_TO_NOTICE, lambda: signal_tree(child.pid, signal.SIGINT))
    deadline = threading.Timer(_SECONDS_TO_END, lambda: signal_tree(child.pid, signal.SIGKILL))

    def interrupt(_number: int, _frame: Any) -> None:
        handle({"event": "interrupted"})
        for timer in (reminder, deadline):
            if timer.ident is None:
                timer.daemon = True
                timer.start()

    # Set the handler first: in a background shell the child would otherwise inherit an ignored SIGINT.
    before = signal.signal(signal.SIGINT, interrupt)
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    with subprocess.Popen([*words, "--logger", "isogloss"], text=True, env=environment, **pipes) as child:
        handle({"event": "started", "pid": child.pid})
        for line in child.stdout or ():
            text, _, event = line.rstrip("\n").partition(MARK)
            if "Terminating processes on user request" in event:
                reminder.cancel()
            if text and not text.startswith(_GREETINGS):
                handle({"event": "output", "message": text})
            if event:
                handle(_parsed(event))
    reminder.cancel()
    deadline.cancel()
    signal.signal(signal.SIGINT, before)
    return child.returncode
