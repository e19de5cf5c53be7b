"""The models and data sources behind an output: its job's own, and all that its inputs' records name."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from isogloss import bundle, layout
from isogloss.provenance.records import Record

_CREDITS = {
    "bundled": ("isogloss; model-written", "MIT"),
    "wiktionary": (
        "Wiktionary's contributors; Open Multilingual Wordnet (Bond and Foster 2013)",
        "CC BY-SA 3.0 and GFDL",
    ),
    "ntrex": ("NTREX-128 (Federmann, Kocmi and Xin 2022)", "CC BY-SA 4.0"),
    "wikipedia": ("Wikipedia's contributors", "CC BY-SA 3.0 and GFDL"),
    "cognates": ("IE-CoR 1.2 (Heggarty, Anderson and Scarborough 2024)", "CC BY 4.0"),
    "wordfreq": ("wordfreq (Robyn Speer)", "CC BY-SA 4.0"),
    "user": ("the study's own files", "not stated"),
}


def downloads(settings: Mapping[str, Any]) -> dict[str, str]:
    """The SHA-256 of each pinned file that a job's settings name, by its path in the study."""
    pins = (settings[name] for name in ("pin", "english_pin") if settings.get(name))
    return {str(layout.DOWNLOADS / pin["source"] / pin["file"]): pin["sha256"] for pin in pins}


def _own_sources(
    step: str, settings: Mapping[str, Any], inputs: Mapping[str, Any]
) -> Iterator[tuple[str, dict[str, str]]]:
    for entry in inputs.values():
        files = {entry["path"]: entry["sha256"]}
        if entry["origin"] == "bundle" and (bundle.ROOT / entry["path"]).is_relative_to(bundle.RESOURCES):
            yield "cognates" if bundle.ROOT / entry["path"] == bundle.COGNATES else "bundled", files
        elif entry["origin"] == "user" and step != "fetch_model":
            yield "wikipedia" if step == "fetch_wikipedia" else "user", files
    for path, checksum in downloads(settings).items():
        yield Path(path).parent.name, {path: checksum}
    if step == "fetch_wikipedia":
        yield "wikipedia", {}
    if step == "lexicon":
        yield "wordfreq", {}


def lineage(
    step: str, settings: Mapping[str, Any], inputs: Mapping[str, Any], upstream: Iterable[Record]
) -> Record:
    models: dict[str, Any] = {}
    found = list(_own_sources(step, settings, inputs))
    for record in upstream:
        models |= record["models"]
        found += [(name, source["files"]) for name, source in record["sources"].items()]
    sources: dict[str, Any] = {}
    for name, files in found:
        credit, licence = _CREDITS[name]
        sources.setdefault(name, {"credit": credit, "licence": licence, "files": {}})["files"].update(files)
    return {"models": models, "sources": dict(sorted(sources.items()))}
