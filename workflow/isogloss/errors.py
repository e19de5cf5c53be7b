"""The error that is shown to the user without a traceback."""

import errno
from pathlib import Path

# Marks the line of a job's log that says why it failed.
CAUSE_PREFIX = "isogloss error: "


class UserError(Exception):
    """A problem that the user can fix. The message gives the cause and the remedy."""


def file_error(path: Path | str, line: int | None, problem: str) -> UserError:
    return UserError(f"{path}{'' if line is None else f', line {line}'}: {problem}")


_FULL = "Free some space, as `isogloss clean` does. Nothing that was finished is lost."
_REMEDIES = {
    errno.ENOSPC: f"The disk is full. {_FULL}",
    errno.EDQUOT: f"Your quota is used up. {_FULL}",
    errno.EFBIG: f"A file has reached the limit on its size here. {_FULL}",
    errno.EROFS: "This file system is read-only here. Work on a copy of the study, or from another node.",
    errno.ENAMETOOLONG: "A name is too long for this file system. Shorten it.",
    **dict.fromkeys(
        (errno.EACCES, errno.EPERM),
        "You have no permission for it, as happens where it is another person's. Its owner can share it with "
        "`chmod -R g+rwX`, and should run isogloss under `umask 002`. Or work on a copy of the study.",
    ),
}


def system_cause(error: OSError) -> str | None:
    """Return a message with a remedy for a system error that the user can fix, and otherwise None."""
    remedy = _REMEDIES.get(error.errno or 0)
    return remedy and (f"{error.filename}: {remedy}" if error.filename else remedy)


def cause_in_log(log: Path) -> str | None:
    """Return why a job failed, if its log says."""
    text = log.read_text(errors="replace") if log.is_file() else ""
    if CAUSE_PREFIX in text:
        return text.rpartition(CAUSE_PREFIX)[2].strip()
    if "Traceback" in text:
        frames = text.rpartition("Traceback")[2].splitlines()[1:]
        return next((line for line in frames if line[:1].strip()), "It crashed.")[:300]
    return None
