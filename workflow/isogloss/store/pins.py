"""What a study remembers of its models' sources: each Hub model's commit, and which sources were folders.

Both are in the store, so that deleting `results/cache/` changes neither.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.storage.drafts import drafting
from isogloss.store.checkpoint import TOKENIZER, Checkpoint
from isogloss.store.hashes import bytes_hash

ANY_REVISION = "*"


def _name(text: str) -> str:
    return bytes_hash(text.encode())[:16]


def commit_file(source: str, revision: str | None) -> Path:
    return layout.COMMITS / _name(f"{source}@{revision}")


def kept_commit(source: str, revision: str | None, resolve: Callable[[], str]) -> str:
    """Return the study's commit for this revision. `resolve` asks the Hub, the first time only."""
    for path in (commit_file(source, revision), commit_file(source, ANY_REVISION)):
        if path.exists():
            return path.read_text()
    commit = resolve()
    with drafting(commit_file(source, revision)) as draft:
        draft.write_text(commit)
    return commit


def named_sources(settings: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """Return the `source`, `revision` and `local` of each part that a job's settings name, by its prefix.

    An adapter's base is not among them, since the adapter names it.
    """
    return {"": settings} | ({TOKENIZER: settings["tokenizer"]} if settings.get("tokenizer") else {})


def remember_folders(checkpoint: Checkpoint) -> None:
    for part in checkpoint.parts():
        if not (part.commit or (marker := layout.FOLDERS / _name(part.source)).exists()):
            with drafting(marker) as draft:
                draft.touch()


def is_path(source: str) -> bool:
    """Return whether the source is written like a path, so that it cannot be a Hub id."""
    return source.startswith((".", "/", "~")) or source.count("/") > 1


def is_lost_folder(source: str, revision: str | None) -> bool:
    """Return whether a source that is not a folder now once was one, and must not be looked up on the Hub.

    A lookup would reveal a private name, and might find another model of that name. A `revision` means the
    Hub.
    """
    if is_path(source) or revision:
        return is_path(source)
    fetched = (Checkpoint.read(path) for path in layout.CACHE.glob("models/*/checkpoint.json"))
    return (
        os.path.isdir(os.path.dirname(source))
        or (layout.FOLDERS / _name(source)).exists()
        or any(part.source == source and not part.commit for each in fetched for part in each.parts())
    )


def lost_folder(source: str) -> str:
    on_hub = "" if is_path(source) else " If you mean a model on the Hub, add `revision: main`."
    return (
        f"there is no folder {source}: the folder is gone, or its name is misspelt. Put it back, or say "
        f"where it is now. Paths are relative to the study.{on_hub}"
    )
