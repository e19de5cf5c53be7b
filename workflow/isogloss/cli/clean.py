"""`isogloss clean`."""

from collections.abc import Sized
from contextlib import nullcontext
from pathlib import Path

from rich.filesize import decimal

from isogloss import layout
from isogloss.cli.terminal import console, show_table
from isogloss.engine.cleaning import Cleaning, all_files, bytes_in
from isogloss.engine.dag import Jobs
from isogloss.engine.hand_edits import edit_notices, find_edits, keep_edits
from isogloss.engine.locks import study_lock
from isogloss.engine.staleness import Plan
from isogloss.names import counted
from isogloss.store.migrate import migrate_store
from isogloss.study.loading import load_study


def _show_holdings() -> None:
    parts = {
        "tables, figures and the report": [*all_files(*layout.PUBLIC), *layout.RESULTS.glob("report.*")],
        "downloads": all_files(layout.DOWNLOADS),
        "intermediates": all_files(layout.CACHE),
        "the store, beyond those": all_files(layout.STORE),
        "set aside in outdated/": all_files(layout.OUTDATED),
        "your edits, in edited/": all_files(layout.EDITED),
        "logs and the rest": all_files(layout.RESULTS),
    }
    seen: set[Path] = set()
    rows, total = [], 0
    for name, paths in parts.items():
        seen.update(paths)
        before, total = total, bytes_in(seen)
        rows.append([name, decimal(total - before)])
    show_table(["results/ holds", decimal(total)], rows)


def clean_study(dry_run: bool) -> None:
    jobs = Jobs.read(load_study())
    with nullcontext() if dry_run else study_lock():
        if not dry_run:
            migrate_store(jobs.maker)
        # Save the user's edits first: cleaning would delete an edited file of a language that was removed.
        edits = {
            path: name
            for path, name in find_edits(Plan(jobs.maker)).items()
            if path == name and not jobs.maker(str(path))
        }
        for notice in edit_notices(edits, is_planned=dry_run):
            console.print(notice)
        if not dry_run:
            keep_edits(edits)
        _show_holdings()
        cleaning = Cleaning.of(jobs)
        if cleaning.undecided:
            console.print(
                "All intermediates stay, because it is not known yet which of them the config needs. "
                "Run `isogloss run fetch`, and clean again."
            )
        found: dict[str, Sized] = {
            "of earlier settings and data, in the store": cleaning.unneeded,
            "of languages, models, relations or variants that the study no longer has": cleaning.orphans,
            "that the store has too, and that can be links to it": list(cleaning.copies),
            "of unembeddings that the models' own files hold too": cleaning.matrices,
        }
        if not any(found.values()):
            console.print("There is nothing to free.")
            return
        freed = decimal(cleaning.freed_bytes())
        if not dry_run:
            cleaning.carry_out()
    console.print(f"{'It would free' if dry_run else 'Freed'} {freed}:")
    for what, paths in found.items():
        if paths:
            console.print(f"  {counted(len(paths), 'file')} {what}")
    console.print("Records stay, and so do the tables, configs and word lists behind past figures.")
