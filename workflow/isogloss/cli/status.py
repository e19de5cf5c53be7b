"""`isogloss status` and `isogloss stop`."""

import json
from pathlib import Path

from isogloss import layout
from isogloss.engine.controller import stop_study
from isogloss.engine.overview import Overview, overview
from isogloss.errors import UserError
from isogloss.names import counted

_MOST_SHOWN = 10


def _require_study() -> None:
    if not layout.CONFIG.is_file():
        raise UserError(f"{Path.cwd()} has no {layout.CONFIG}. Give a study with -d.")


def _show_some(heading: str, lines: list[str]) -> None:
    if lines:
        more = [f"and {len(lines) - _MOST_SHOWN} more"] if lines[_MOST_SHOWN:] else []
        print("\n  ".join([heading, *lines[:_MOST_SHOWN], *more]))


def _show(found: Overview) -> None:
    progress = f": {found.done:,} of {counted(found.total, 'job')} are done" if found.total else ""
    print(f"{found.state.capitalize()}{progress}. {found.note}".strip())
    _show_some("Running on the cluster:", found.running)
    _show_some("Waiting:", [f"{each['job']}: {each['reason']}" for each in found.waiting])
    by_cause = {each["cause"]: each for each in reversed(found.failed)}  # one cause often fails many jobs
    _show_some(
        f"Failed ({len(found.failed)}):",
        [f"{each['job']}: {cause}\n    Log: {each['log']}" for cause, each in by_cause.items()],
    )
    if found.log:
        print(f"The run's log: {found.log}")


def show_status(as_json: bool) -> None:
    _require_study()
    if as_json:
        print(json.dumps(overview()._asdict(), indent=1))
    else:
        _show(overview())


def stop_and_tell() -> None:
    _require_study()
    was_going, n_cancelled = stop_study()
    cancelled = f", and cancelled {counted(n_cancelled, 'SLURM job')}" if n_cancelled else ""
    print(
        f"Stopped the run{cancelled}. Finished jobs are kept: the same `isogloss run` resumes."
        if was_going
        else "The study is not running."
    )
