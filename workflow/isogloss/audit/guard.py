"""Audits results before the API or a command gives them to the user."""

from collections.abc import Sequence
from pathlib import Path

from isogloss.audit.graph import FAULTS, MODEL, OK, OUTDATED, USER
from isogloss.audit.verdict import Audit, audit
from isogloss.engine.dag import Jobs
from isogloss.errors import UserError


def _audited(paths: Sequence[Path], jobs: Jobs) -> Audit:
    return audit([path.absolute() for path in paths], quick=True, jobs=jobs)


def not_current(paths: Sequence[Path], jobs: Jobs) -> list[Path]:
    """Return those of the results that are absent, altered or out of date."""
    present = [path for path in paths if path.is_file()]
    roots = _audited(present, jobs).roots if present else []
    sound = {root.name for root in roots if root.state == OK and root.maker}
    return [path for path in paths if str(path) not in sound]


def vouch_for(paths: Sequence[Path], jobs: Jobs) -> str | None:
    """Refuse results that are absent or altered. Return a warning if any may be out of date."""
    if absent := [path for path in paths if not path.is_file()]:
        raise UserError(f"{Path.cwd()} has no {absent[0]}. Make it with `isogloss run`.")
    found = _audited(paths, jobs)
    for root in found.roots:
        if root.state in FAULTS or root.maker is None:
            raise UserError(f"{root.name} or its record was altered. `isogloss run` makes it again.")
    if stale := next((root for root in found.roots if root.state == OUTDATED), None):
        return f"{stale.name} is out of date: {stale.note}. `isogloss run` updates it."
    if gone := next((file for file in found.having(*FAULTS) if file.kind in (USER, MODEL)), None):
        return f"{gone.name} is gone, so {found.roots[0].name} may be out of date. See `isogloss audit`."
    return next(iter(found.edit_notices), None)
