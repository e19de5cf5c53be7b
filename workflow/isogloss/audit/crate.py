"""Writes an export as an RO-Crate, which says who made the data and which job made each result."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from isogloss import __version__, layout
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.records import Record

# isogloss has no home page, so it is identified by a Package URL, which implies no download location.
_PACKAGE_URL = f"pkg:generic/isogloss@{__version__}"


def _ended(record: Record) -> str:
    ended = datetime.fromisoformat(record["started"]) + timedelta(seconds=record["seconds"])
    return ended.isoformat(timespec="seconds")


def _describe(crate: Any, records: list[Record], entities: Mapping[str, Any]) -> None:
    def add(identifier: str, kind: str, **properties: Any) -> Any:
        return crate.add(ContextEntity(crate, f"#{identifier}", {"@type": kind, **properties}))

    def add_model(identifier: str, model: Record) -> Any:
        links = {"base": "isBasedOn", "tokenizer": "hasPart"}
        parts = {
            link: add_model(f"{identifier}-{role}", model[role])
            for role, link in links.items()
            if role in model
        }
        return add(
            identifier, "CreativeWork", name=model["source"], version=model["commit"] or "local", **parts
        )

    def packed(entries: Record) -> list[Any]:
        return [entities[each["path"]] for each in entries.values() if each["path"] in entities]

    tool = add("isogloss", "SoftwareApplication", name="isogloss", version=__version__, url=_PACKAGE_URL)
    sources = {name: source for record in records for name, source in record["sources"].items()}
    models = {
        tuple((part.source, part.commit) for part in Checkpoint.of(each).parts()): each
        for record in records
        for each in record["models"].values()
    }
    crate.root_dataset["isBasedOn"] = [
        *(
            add(f"data-{name}", "CreativeWork", name=name, creditText=s["credit"], license=s["licence"])
            for name, s in sources.items()
        ),
        *(add_model(f"model-{place}", model) for place, model in enumerate(models.values())),
    ]
    crate.root_dataset["mentions"] = [
        add(
            record["checksum"],
            "CreateAction",
            name=" ".join([record["step"], *record["wildcards"].values()]),
            startTime=record["started"],
            endTime=_ended(record),
            instrument=tool,
            object=packed(record["inputs"]),
            result=packed(record["outputs"]),
        )
        for record in records
        if not all(Path(each["path"]).is_relative_to(layout.CACHE) for each in record["outputs"].values())
    ]


def write_crate(archive: Path, contents: Mapping[str, bytes | Path], records: list[Record]) -> None:
    """Write the zip file. `contents` maps each name in the archive to the file's bytes or its path."""
    crate = ROCrate()
    crate.name = "An isogloss study"
    crate.description = (
        "Config, data, tables, figures and provenance records. Check it with `isogloss audit`."
    )
    crate.license = "The data keep the licences of their sources, which `isBasedOn` lists."
    entries = (each for record in records for part in ("inputs", "outputs") for each in record[part].values())
    hashes = {each["path"]: {"sha256": each["sha256"]} for each in entries}
    entities = {
        name: crate.add_file(
            BytesIO(each) if isinstance(each, bytes) else each, name, properties=hashes.get(name)
        )
        for name, each in contents.items()
    }
    _describe(crate, records, entities)
    crate.write_zip(archive)
