"""A small archive of a study for a paper's supplement, as an RO-Crate."""

import json
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from isogloss import __version__, layout
from isogloss.errors import UserError
from isogloss.provenance.audit.graph import BUNDLED, FAULTS, OUTDATED, RECORD, RESULT, USER, File, behind
from isogloss.provenance.audit.integrity import EXPORT_FORMAT_VERSION, is_outside
from isogloss.provenance.audit.verdict import Audit, audit
from isogloss.provenance.cleaning import IRREPLACEABLE
from isogloss.provenance.records import Record

# isogloss has no home page. This names it in the Package URL scheme, which claims no place to fetch it from.
_PACKAGE_URL = f"pkg:generic/isogloss@{__version__}"


def _is_public(file: File) -> bool:
    return file.kind == RESULT and not file.path.is_relative_to(layout.CACHE)


def _is_packed(file: File) -> bool:
    if file.kind == USER:
        return file.path.suffix != ".parquet" and file.path.is_file()
    return _is_public(file) or (file.maker is not None and file.maker.step in IRREPLACEABLE)


def _sound_results(found: Audit) -> list[File]:
    files = behind(root for root in found.roots if _is_public(root))
    for file in (*(each for each in found.having(*FAULTS) if each.kind == RECORD), *files):
        of_failed_run = file.maker and file.maker.record["settings"].get("unfinished")
        if file.state in FAULTS or (file.state == OUTDATED and not (of_failed_run or file.by_upgrade)):
            raise UserError(
                f"{file.name} is {file.state.replace('_', ' ')}. See `isogloss audit`, and run the study "
                "before you export it."
            )
    if not files:
        raise UserError("The study has no tables or figures to export. Run it first.")
    return files


def _ended(record: Record) -> str:
    ended = datetime.fromisoformat(record["started"]) + timedelta(seconds=record["seconds"])
    return ended.isoformat(timespec="seconds")


def _describe(crate: Any, files: list[File], entities: dict[File, Any]) -> None:
    """Credits the sources, and says which job made each packed result from which packed files."""
    runs = list(dict.fromkeys(file.maker for file in files if file.maker and _is_public(file)))

    def add(identifier: str, kind: str, **properties: Any) -> Any:
        return crate.add(ContextEntity(crate, f"#{identifier}", {"@type": kind, **properties}))

    tool = add("isogloss", "SoftwareApplication", name="isogloss", version=__version__, url=_PACKAGE_URL)
    sources = {name: source for run in runs for name, source in run.record["sources"].items()}
    models = {name: model for run in runs for name, model in run.record["models"].items()}

    def add_model(identifier: str, model: dict[str, Any]) -> Any:
        base = {"isBasedOn": add_model(f"{identifier}-base", model["base"])} if "base" in model else {}
        return add(
            identifier, "CreativeWork", name=model["source"], version=model["commit"] or "local", **base
        )

    crate.root_dataset["isBasedOn"] = [
        *(
            add(f"data-{name}", "CreativeWork", name=name, creditText=s["credit"], license=s["licence"])
            for name, s in sources.items()
        ),
        *(add_model(f"model-{place}", model) for place, model in enumerate(models.values())),
    ]
    crate.root_dataset["mentions"] = [
        add(
            run.record["checksum"],
            "CreateAction",
            name=" ".join([run.step, *run.record["wildcards"].values()]),
            startTime=run.record["started"],
            endTime=_ended(run.record),
            instrument=tool,
            object=[entities[file] for file in run.inputs.values() if file in entities],
            result=[entity for file, entity in entities.items() if file.maker is run],
        )
        for run in runs
    ]


def export_study(archive: Path) -> tuple[int, list[str]]:
    """Of the study in the working folder. Returns the number of files, and warnings."""
    if archive.suffix != ".zip" or archive.exists():
        raise UserError(
            f"{archive} {'exists' if archive.exists() else 'does not end in .zip'}. Give another name."
        )
    found, crate = audit(), ROCrate()
    files, warnings = _sound_results(found), list(found.edit_notices)
    if older := [file for file in files if _is_public(file) and file.by_upgrade]:
        warnings.append(
            f"{older[0].name} and {len(older) - 1} more are as an earlier isogloss made them: "
            f"{older[0].note}. `isogloss run` updates them."
        )
    crate.name = f"isogloss study: {Path.cwd().name}"
    crate.description = (
        "Config, data, tables, figures and provenance records. Check it with `isogloss audit`."
    )
    crate.license = "The data keep the licences of their sources, which `isBasedOn` lists."
    packed = [file for file in files if _is_packed(file)]
    moved = {
        file.name: f"outside/{str(file.sha256)[:12]}/{file.path.name}"
        for file in packed
        if is_outside(file.path)
    }
    entities = {
        file: crate.add_file(file.path, moved.get(file.name, file.path), properties={"sha256": file.sha256})
        for file in packed
    }
    moved = {file.name: str(file.path) for file in packed if str(file.path) != file.name} | moved
    left_out = [file.name for file in files if file not in entities and file.kind != BUNDLED]
    # A job's other outputs have the same record, and so are traced from it.
    siblings = {
        each["path"] for file in files if file.maker for each in file.maker.record["outputs"].values()
    }
    records = [layout.record(Path(name)) for name in sorted(siblings)]
    for path in [layout.CONFIG, *sorted(layout.COMMITS.glob("[!.]*")), *records]:
        crate.add_file(path, path)
    _describe(crate, files, entities)
    left_out += siblings - {file.name for file in files}
    with tempfile.TemporaryDirectory(dir=archive.parent) as folder:
        note = {"format_version": EXPORT_FORMAT_VERSION, "left_out": sorted(left_out), "moved": moved}
        (written := Path(folder, layout.EXPORT_NOTE)).write_text(json.dumps(note, indent=1))
        crate.add_file(written, layout.EXPORT_NOTE)
        crate.write_zip(draft := Path(folder, archive.name))
        draft.replace(archive)
    return len(crate.data_entities), warnings
