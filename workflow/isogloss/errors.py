"""The error that is shown to the user without a traceback."""

from pathlib import Path

# Marks the line of a job's log that says why it failed.
CAUSE_PREFIX = "isogloss error: "


class UserError(Exception):
    """A problem that the user can mend. The message gives the cause and the remedy."""


def file_error(path: Path | str, line: int | None, problem: str) -> UserError:
    return UserError(f"{path}{'' if line is None else f', line {line}'}: {problem}")


def cause_in_log(log: Path) -> str | None:
    """Why a job failed, if its log says."""
    text = log.read_text(errors="replace") if log.is_file() else ""
    if CAUSE_PREFIX in text:
        return text.rpartition(CAUSE_PREFIX)[2].strip()
    if "Traceback" in text:
        frames = text.rpartition("Traceback")[2].splitlines()[1:]
        return next((line for line in frames if line[:1].strip()), "It crashed.")[:300]
    return None
