"""A quick audit, before a result is handed to someone who will not see its record."""

from collections.abc import Sequence
from pathlib import Path

from isogloss.errors import UserError
from isogloss.provenance.audit.graph import FAULTS, OUTDATED
from isogloss.provenance.audit.verdict import audit
from isogloss.provenance.jobs import Jobs


def vouch_for(paths: Sequence[Path], jobs: Jobs) -> str | None:
    """Refuses results that were altered. Returns a warning for those that may not be current."""
    if absent := [path for path in paths if not path.is_file()]:
        raise UserError(f"{Path.cwd()} has no {absent[0]}. Make it with `isogloss run`.")
    found = audit([path.absolute() for path in paths], quick=True, jobs=jobs)
    for root in found.roots:
        if root.state in FAULTS or root.maker is None:
            raise UserError(f"{root.name} or its record was altered. `isogloss run` makes it again.")
    stale = next((root for root in found.roots if root.state == OUTDATED), None)
    if stale is None:
        return next(iter(found.edit_notices), None)
    return f"{stale.name} is out of date: {stale.note}. `isogloss run` updates it."
