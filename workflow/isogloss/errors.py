"""The error that is shown to the user without a traceback."""

from pathlib import Path

# Marks the line of a job's log that says why it failed.
CAUSE_PREFIX = "isogloss error: "


class UserError(Exception):
    """A problem that the user can mend. The message gives the cause and the remedy."""


def file_error(path: Path | str, line: int | None, problem: str) -> UserError:
    return UserError(f"{path}{'' if line is None else f', line {line}'}: {problem}")
