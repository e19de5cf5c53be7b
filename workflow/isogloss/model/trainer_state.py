"""Reads the log that a Trainer saves in each checkpoint, which distinguishes training runs."""

import json
from contextlib import suppress
from pathlib import Path

TRAINER_STATE = "trainer_state.json"  # a Trainer writes it last


def logged_losses(checkpoint: Path) -> list[tuple[int, str]]:
    """Return each logged step up to this checkpoint, with its loss as text so that NaNs compare equal."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        logged = json.loads((checkpoint / TRAINER_STATE).read_bytes())["log_history"]
        return [(entry["step"], str(entry["loss"])) for entry in logged if "loss" in entry]
    return []
