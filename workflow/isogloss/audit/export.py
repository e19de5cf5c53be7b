"""Packs a study into a small archive for a paper's supplement, without names of people or machines."""

import json
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from isogloss import layout
from isogloss.audit.anonymous import AnonymousStudy
from isogloss.audit.crate import write_crate
from isogloss.audit.graph import BUNDLED, FAULTS, OUTDATED, RECORD, RESULT, File, behind
from isogloss.audit.integrity import EXPORT_FORMAT_VERSION
from isogloss.audit.verdict import Audit, audit
from isogloss.data.public.sources import HATECHECK
from isogloss.engine.cleaning import IRREPLACEABLE
from isogloss.engine.dag import Jobs
from isogloss.engine.outdated import summed_up
from isogloss.errors import UserError
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.lineage import downloads, fetched_models
from isogloss.store.migrate import may_name_paths
from isogloss.store.records import Record, encoded_record
from isogloss.study.config import Study
from isogloss.study.loading import load_settings
from isogloss.study.origins import model_folders, own_files


@dataclass(frozen=True)
class Exported:
    count: int  # of files
    data: dict[Path, str]  # the name that each of the user's files has in the archive
    folders: dict[Path, str]  # where a reviewer puts each local model
    warnings: list[str]


def _is_public(file: File) -> bool:
    return file.kind == RESULT and not file.path.is_relative_to(layout.CACHE)


def _is_stale(file: File) -> bool:
    return file.state == OUTDATED and not file.by_upgrade


def _sound_results(found: Audit, partial: bool) -> list[File]:
    """Return the results to export and all the files behind them. Refuse if any is altered or out of date."""
    roots = [root for root in found.roots if _is_public(root) and not (partial and _is_stale(root))]
    files = behind(roots)
    for file in (*(each for each in found.having(*FAULTS) if each.kind == RECORD), *files):
        if file.state in FAULTS or _is_stale(file):
            raise UserError(
                f"{file.name} is {file.state.replace('_', ' ')}. See `isogloss audit`, and run the study "
                "before you export it."
            )
    if not files:
        raise UserError("The study has no current tables or figures to export. Run it first.")
    return files


def _missing(jobs: Jobs, files: list[File]) -> list[str]:
    """Return the results that the config asks for and the export lacks, unless an upgrade added them."""
    whole = {file.name: file for file in files if not (file.maker and file.maker.is_partial)}
    if (report := whole.get(str(layout.REPORT))) and report.by_upgrade:
        return []
    return [name for name in dict.fromkeys(jobs.targets["all"]) if name not in whole]


def _left_out(records: Iterable[Record], packed: Iterable[str]) -> list[str]:
    """Return the files that the records name and the archive lacks, except those that isogloss bundles."""
    names: set[str] = set()
    for record in records:
        entries = (*record["outputs"].values(), *record["inputs"].values())
        names |= {each["path"] for each in entries if each.get("origin") != BUNDLED}
        names |= downloads(record["settings"]).keys()
        parts = (part for model in fetched_models(record) for part in Checkpoint.of(model).parts())
        names |= {f"{part.source}/{name}" for part in parts for name in part.files}
    return sorted(names.difference(packed))


def _quoting_monitors(study: Study, with_data: bool) -> list[str]:
    """Return a warning for each monitor that quotes HateCheck. Refuse one that quotes the user's files."""
    monitors = [pair for each in (study, *study.varied.values()) for pair in each.monitors.items()]
    for name, monitor in monitors:
        if monitor.is_shown and monitor.files and not with_data:
            raise UserError(
                f"The results quote sentences from the files of the monitor `{name}`. Remove its "
                "`show_sentences` and run the study again, or export your files too with --with-data."
            )
    quoting = {name for name, monitor in monitors if monitor.is_shown and monitor.source == HATECHECK}
    return [f"The results of `{name}` quote HateCheck, which is offensive." for name in sorted(quoting)]


def export_study(archive: Path, with_data: bool = False, partial: bool = False) -> Exported:
    """Write the study in the working folder to a zip file, and return what to tell the user about it."""
    if archive.suffix != ".zip" or archive.exists():
        raise UserError(
            f"{archive} {'exists' if archive.exists() else 'does not end in .zip'}. Give another name."
        )
    if not archive.parent.is_dir():
        raise UserError(f"There is no folder {archive.parent}. Make it first.")
    jobs = Jobs.read(load_settings())
    warnings, found = _quoting_monitors(jobs.study, with_data), audit(jobs=jobs)
    files = _sound_results(found, partial)
    warnings += found.edit_notices
    if (missing := _missing(jobs, files)) and not partial:
        raise UserError(
            f"The study is not finished: it lacks {summed_up(missing)}. Finish it with `isogloss run`, or "
            "export what there is with --partial."
        )
    warnings += [f"This export lacks {summed_up(missing)}."] if missing else []
    if older := [file for file in files if _is_public(file) and file.by_upgrade]:
        warnings.append(
            f"{older[0].name} and {len(older) - 1} more are as an earlier isogloss made them: "
            f"{older[0].note}. `isogloss run` updates them."
        )
    makers = {file.maker for file in files}
    study = AnonymousStudy(jobs, [run for run in found.graph.runs.values() if run in makers], with_data)
    contents: dict[str, bytes | Path] = {}
    has_paths = own_files(jobs.study) or model_folders(jobs.study)
    for file in files:
        if file.maker and has_paths and may_name_paths(file.maker.record):
            warnings.append(f"{file.name} is left out, since it may name your folders. Make it again first.")
        elif _is_public(file) or (file.maker and file.maker.step in IRREPLACEABLE):
            contents[file.name] = file.path
    contents |= study.files
    # Write the record beside all of a job's outputs, since the audit may start from any of them.
    for record in study.records.values():
        names = (str(layout.record(Path(each["path"]))) for each in record["outputs"].values())
        contents |= dict.fromkeys(names, encoded_record(record))
    note = {
        "format_version": EXPORT_FORMAT_VERSION,
        "left_out": _left_out(study.records.values(), contents),
        "moved": {},
        "missing": missing,
        "whole_files": sorted(study.data.values()) if with_data else [],
    }
    contents[str(layout.EXPORT_NOTE)] = json.dumps(note, indent=1).encode()
    with tempfile.TemporaryDirectory(dir=archive.parent) as folder:
        write_crate(draft := Path(folder, archive.name), contents, list(study.records.values()))
        draft.replace(archive)
    return Exported(len(contents), study.data, study.folders, warnings)
