"""Starts Snakemake on the study in the working folder, and reads its events."""

import json
import signal
import subprocess
from collections.abc import Callable, Sequence
from typing import Any

from snakemake_logger_plugin_isogloss import MARK

Event = dict[str, Any]
_GREETINGS = ("Using workflow specific profile", "Using profile")  # printed before any logger is set up


def follow(words: Sequence[str], handle: Callable[[Event], None]) -> int:
    """Runs the command, hands over each event, and returns the exit status."""
    words = [*words, "--logger", "isogloss"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as child:

        def interrupt(_number: int, _frame: Any) -> None:
            # Snakemake cancels its jobs on SIGINT, but would wait for them on SIGTERM.
            handle({"event": "interrupted", "level": "INFO", "message": ""})
            child.send_signal(signal.SIGINT)

        before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
        for line in child.stdout or ():
            text, _, event = line.rstrip("\n").partition(MARK)
            if text and not text.startswith(_GREETINGS):
                handle({"event": "output", "level": "INFO", "message": text})
            if event:
                handle(json.loads(event))
        status = child.wait()
    for number, handler in before.items():
        signal.signal(number, handler)
    return status
