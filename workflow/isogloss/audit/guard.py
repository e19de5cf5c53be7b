"""A quick audit, before a result is handed to someone who will not see its record."""

from collections.abc import Sequence
from pathlib import Path

from isogloss.audit.graph import FAULTS, OUTDATED
from isogloss.audit.verdict import audit
from isogloss.errors import UserError


def vouch_for(paths: Sequence[Path]) -> str | None:
    """Refuses results that were altered. Returns a warning for those that are out of date."""
    if absent := [path for path in paths if not path.is_file()]:
        raise UserError(f"{Path.cwd()} has no {absent[0]}. Make it with `isogloss run`.")
    for root in (roots := audit([path.absolute() for path in paths], quick=True).roots):
        if root.state in FAULTS or root.maker is None:
            raise UserError(f"{root.name} or its record was altered. `isogloss run` makes it again.")
    stale = next((root for root in roots if root.state == OUTDATED), None)
    return None if stale is None else f"{stale.name} is out of date: {stale.note}. `isogloss run` updates it."
