"""Opens the study for the Snakefile."""

import sys
from typing import Any, NamedTuple

from isogloss import layout
from isogloss.engine.caches import prepare_caches, use_caches
from isogloss.engine.internals.invocation import Invocation
from isogloss.engine.launch import Launch
from isogloss.errors import UserError
from isogloss.store import results, snapshots
from isogloss.study.config import Study
from isogloss.study.loading import load_settings, load_study, read_config


class Opened(NamedTuple):
    study: Study
    config: bytes = b""  # the text that the study was read from
    variant: str | None = None


def _launched_config() -> bytes | None:
    snapshot = snapshots.read(Launch.read().snapshot) if layout.LAUNCH.exists() else None
    return snapshot and (results.FILES / snapshot.config).read_bytes()


def open_study(invocation: Invocation, config: dict[str, Any]) -> Opened:
    """Return the study in the working folder, or the one that the caller passed in `config`."""
    if isinstance(given := config.get("opened"), Opened):
        return given
    (prepare_caches if invocation.is_main else use_caches)()
    if config and not invocation.is_users_workflow:  # in a user's workflow, `config` is theirs
        sys.exit(f"--config and --configfile are not read. Put settings in {layout.CONFIG}.")
    if invocation.has_prefix:
        sys.exit("isogloss takes no `prefix` as a module: the study is the working folder.")
    try:
        # A job on a cluster reads the Snakefile again, perhaps days after its launch.
        if not invocation.is_main and (launched := _launched_config()):
            return Opened(load_settings(launched), launched)
        return Opened(load_study(text := read_config()), text)
    except UserError as error:
        sys.exit(str(error))
