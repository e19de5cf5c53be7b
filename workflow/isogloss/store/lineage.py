"""Fills in the parts of a record that say what a result was made from: inputs, models and data sources."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from isogloss import bundle, layout
from isogloss.errors import UserError
from isogloss.store.deleted import last_hash
from isogloss.store.hashes import bytes_hash, content_hash
from isogloss.store.job import Job
from isogloss.store.keys import canonical, model_contents
from isogloss.store.records import Record, read_record, recorded_hash

MODEL_STEPS = ("fetch_model", "fetch_encoder", "chat_template")  # the files that they read are a model's
OPTIONAL_DOWNLOADS = ("fetch_encoder", "chat_template")  # offline, they warn and give a poorer result
WIKIPEDIA_STEPS = ("fetch_wikipedia", "fetch_wikipedia_text")
ENCODER = "sentence encoder"  # its name among a record's models; real model names have no space
_CREDITS = {
    "bundled": ("isogloss; model-written", "MIT"),
    "wiktionary": (
        "Wiktionary's contributors; Open Multilingual Wordnet (Bond and Foster 2013)",
        "CC BY-SA 3.0 and GFDL",
    ),
    "ntrex": ("NTREX-128 (Federmann, Kocmi and Xin 2022)", "CC BY-SA 4.0"),
    "sib200": ("SIB-200 (Adelani et al. 2024), on the sentences of FLORES-200", "CC BY-SA 4.0"),
    "hatecheck": ("HateCheck and Multilingual HateCheck (Röttger et al. 2021, 2022)", "CC BY 4.0"),
    "wikipedia": ("Wikipedia's contributors", "CC BY-SA 3.0 and GFDL"),
    "cognates": ("IE-CoR 1.2 (Heggarty, Anderson and Scarborough 2024)", "CC BY 4.0"),
    "wordfreq": ("wordfreq (Robyn Speer)", "CC BY-SA 4.0"),
    "user": ("the study's own files", "not stated"),
}


def downloads(settings: Mapping[str, Any]) -> dict[str, str]:
    """Return the SHA-256 of each public file that a job's settings pin, by its path in the study."""
    pins = (settings[name] for name in ("pin", "english_pin") if settings.get(name))
    return {str(layout.DOWNLOADS / pin["source"] / pin["file"]): pin["sha256"] for pin in pins}


def fetched_models(record: Record) -> list[Record]:
    """Return the models that this job itself found or downloaded, and not those of its inputs."""
    if record["step"] == "fetch_encoder":
        return [model for name, model in record["models"].items() if name == ENCODER]
    return list(record["models"].values()) if record["step"] == "fetch_model" else []


def _own_sources(
    step: str, settings: Mapping[str, Any], inputs: Mapping[str, Any]
) -> Iterator[tuple[str, dict[str, str]]]:
    for entry in inputs.values():
        files = {entry["path"]: entry["sha256"]}
        if entry["origin"] == "bundle" and (bundle.ROOT / entry["path"]).is_relative_to(bundle.RESOURCES):
            yield "cognates" if bundle.ROOT / entry["path"] == bundle.COGNATES else "bundled", files
        elif entry["origin"] == "user" and step not in MODEL_STEPS:
            yield "wikipedia" if step in WIKIPEDIA_STEPS else "user", files
    for path, checksum in downloads(settings).items():
        yield Path(path).relative_to(layout.DOWNLOADS).parts[0], {path: checksum}
    if step in WIKIPEDIA_STEPS:
        yield "wikipedia", {}
    if step == "lexicon":
        yield "wordfreq", {}


def _describe_file(path: Path) -> dict[str, Any]:
    checksum = content_hash(path) or last_hash(path)
    if checksum is None:
        raise UserError(f"{path} is gone. Put it back, and run the study again.")
    if name := bundle.name_of(path):
        return {"origin": "bundle", "path": name, "sha256": checksum}
    inside = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return {"origin": "user", "path": str(inside), "sha256": checksum}


def describe_inputs(job: Job) -> tuple[dict[str, Any], list[Record]]:
    """Return the `inputs` of the job's record, and the records of those inputs that other jobs made."""
    inputs, upstream = {role: _describe_file(Path(path)) for role, path in job.files.items()}, []
    for role, path in job.inputs.items():
        record = read_record(path)
        if record is None:
            raise UserError(f"{path} has lost its provenance record. Run the study again to remake it.")
        inputs[role] = {
            "origin": "job",
            "path": path,
            "sha256": recorded_hash(record, path),
            "record": record["checksum"],
        }
        if "checkpoint" in record["outputs"]:
            inputs[role]["contents"] = model_contents(record)
        upstream.append(record)
    return inputs, upstream


def lineage(
    job: Job, inputs: Mapping[str, Any], upstream: Iterable[Record], outputs: Mapping[str, Path | str]
) -> Record:
    """Return the `models` and `sources` of the job's record: its own, and those of the `upstream` records."""
    models: dict[str, Any] = {}
    if "checkpoint" in outputs:
        models[job.wildcards["model"]] = json.loads(Path(outputs["checkpoint"]).read_bytes())
    if "encoder" in outputs and (encoder := json.loads(Path(outputs["encoder"]).read_bytes())):
        models[ENCODER] = encoder["checkpoint"]
    found = list(_own_sources(job.step, job.settings, inputs))
    for record in upstream:
        models |= record["models"]
        found += [(name, source["files"]) for name, source in record["sources"].items()]
    sources: dict[str, Any] = {}
    for name, files in found:
        credit, licence = _CREDITS[name]
        sources.setdefault(name, {"credit": credit, "licence": licence, "files": {}})["files"].update(files)
    return {"models": models, "sources": dict(sorted(sources.items()))}


def model_labels(name: str, model: Record) -> dict[str, str]:
    """Return the `model` and `revision` to write into a file that leaves the study.

    A local model goes by the study's name for it and a hash of its files, since its path may name a person.
    """
    if model["commit"]:
        return {"model": model["source"], "revision": model["commit"]}
    files = canonical([part["files"] for part in (model, model.get("base"), model.get("tokenizer")) if part])
    return {"model": name, "revision": f"sha256:{bytes_hash(files.encode())}"}
