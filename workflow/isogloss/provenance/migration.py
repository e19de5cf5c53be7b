"""Brings the store of an earlier release up to date, once. No record and no result is rewritten."""

import shutil
from contextlib import suppress
from pathlib import Path

from isogloss import layout
from isogloss.provenance import store
from isogloss.provenance.job import Maker
from isogloss.provenance.records import Record
from isogloss.provenance.upgrade import in_todays_terms, with_read_files_only

_DONE = layout.STORE / "migrated-1"
_OLD_COMMITS = layout.CACHE / "commits"


def _index_again(record: Record, maker: Maker) -> None:
    """Keys once counted any small file in a model's folder."""
    job = maker(next(iter(record["outputs"].values()))["path"])
    if job or record["format_version"] > 1:
        today = in_todays_terms(record, job) if job else with_read_files_only(record)
        store.index(today["key"], record)


def _share(record: Record) -> None:
    """Arrays were once written for their owner alone, whatever the umask."""
    for each in record["outputs"].values():
        for path in (Path(each["path"]), store.FILES / each["sha256"]):
            with suppress(OSError):  # it is gone, or another person's
                if each["path"].endswith(".safetensors") and path.stat().st_mode & 0o777 == 0o600:
                    shutil.copymode(store.record_file(record["checksum"]), path)


def migrate_store(maker: Maker) -> None:
    if _DONE.exists():
        return
    for pin in _OLD_COMMITS.glob("[!.]*"):
        store.write_hash(layout.COMMITS / pin.name, pin.read_text())
        pin.unlink()
    for record in store.keyed_records():
        store.remember(record)
        _index_again(record, maker)
        _share(record)
    _DONE.parent.mkdir(parents=True, exist_ok=True)
    _DONE.touch()
