"""Reads what earlier releases stored.

No record or result is ever rewritten, so exports and old figures stay valid. An old record is translated as
it is read, and an old store gains new keys that lead to its records.

Format 1 (release 0.1.0) had no store, no snapshots and no versions of steps. Format 2 began with 0.2.0, whose
keys counted every small file in a model's folder, and whose report and methods named users' paths. Until
0.3.0, `states` also stored base logits, which later steps read.
"""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from isogloss import layout
from isogloss.errors import UserError
from isogloss.storage.tables import read_columns
from isogloss.store import results
from isogloss.store.checkpoint import Checkpoint, is_read
from isogloss.store.job import Job, Maker
from isogloss.store.keys import job_key, key_hashes, model_contents
from isogloss.store.records import Record, is_retired, read_record, recorded_hash

_DONE = layout.STORE / "migrated-2"
_OLD_COMMITS = layout.CACHE / "commits"
_RENAMED_SETTINGS = {"count": "sample_size"}  # Snakemake reserves the name
_STEERED = "steered_contexts"
_READ_LOGITS = ("sweep", "leakage_tables", "sparing_table", "random_push_table")
_LAST_VERSIONS_WITH_PATHS = {"report": 5, "paper_methods": 1}
# The model types that releases before 0.3.0 ran wrongly, by step. `make architectures` found them.
_MISREAD = {
    "states": "convbert cpmant flaubert fnet nystromformer xlm yoso",
    "generation": """
        bart bigbird_pegasus blenderbot-small cpmant git hyperclovax_vision_v2 kosmos-2.5 marian mbart mllama
        mllama_text_model moss_transcribe_diarize mvp ovis2_5 pegasus plbart recurrent_gemma rwkv trocr
        whisper xlnet xlstm
    """,
}
# These write text only where they are configured as decoders.
_MISREAD_DECODERS = """
    camembert data2vec-text reformer roberta roberta-prelayernorm roformer xlm xlm-roberta xlm-roberta-xl xmod
"""
# Prefixes of the released steps' code digests. Any other digest came from an edited checkout.
_RELEASED_CODE = """
03b3105f 0530ddd4 094dff2a 0da0d9e2 16ffbca7 1acf507b 1d742b83 23f8eadb 2602e198 26a591f2 26d08baf 2eec6066
38b241e3 4ca2afab 56eb4128 5815e8b5 5a9064e9 5bf3f928 6168e098 65cc5798 732cf58d 86311e1e 891fa0a8 89af765f
8faa2bd8 927bcfe0 94e26c16 9aa7566a 9e2dff78 a0d20538 a35b7b51 a37e3fca a851b223 a96ed8e7 b15192b4 b4fa2ee0
c0c3ac01 c4cfe6f4 c809e2ef c92deb15 c930119d ca8ddfd0 ce87e171 cee34e02 d30f2d3b d6189324 d635c25c e3852d7e
e38dc5b0 f3ce337d f95e18c1 fb87b362 ff65d4ce
""".split()  # noqa: SIM905


def is_format_1(record: Record) -> bool:
    return bool(record["format_version"] == 1)


def is_checked(record: Record) -> bool:
    """Return whether the code that made this result had passed the golden test."""
    return bool(record.get("checked", record["code"][:8] in _RELEASED_CODE))


def is_stray(record: Record, role: str) -> bool:
    """Return whether this input is a file in a model's folder that loading never reads, such as a log."""
    is_fetch = record["step"] in ("fetch_model", "fetch_encoder")
    return is_fetch and record["inputs"][role]["origin"] != "job" and not is_read(role)


def without_strays(record: Record) -> Record:
    """Return the record without its stray inputs, and with the key that it then has."""
    if "version" not in record:  # no key can be computed for it
        return record
    inputs = {role: entry for role, entry in record["inputs"].items() if not is_stray(record, role)}
    for role in (role for role, entry in inputs.items() if "contents" in entry):
        name = role.partition("/")[2] or record["wildcards"]["model"]
        inputs[role] = inputs[role] | {"contents": model_contents(record, name)}
    return record if inputs == record["inputs"] else _keyed(record | {"inputs": inputs})


def _keyed(record: Record) -> Record:
    step, version, settings = (record[name] for name in ("step", "version", "settings"))
    return record | {"key": job_key(step, version, settings, key_hashes(record["inputs"]), record["outputs"])}


def _contexts_steered(record: Record) -> int | None:
    """Return the `steered_contexts` of the `states` job whose logits this job read, if it is known."""
    states = next((entry for role, entry in record["inputs"].items() if role.startswith("states")), None)
    maker = states and (results.recall(states.get("record")) or read_record(states["path"]))
    if not maker:
        return None
    read = (each for each in record["inputs"].values() if recorded_hash(maker, each["path"]))
    is_the_maker = all(recorded_hash(maker, each["path"]) == each["sha256"] for each in read)
    return maker["settings"].get(_STEERED) if is_the_maker else None


def _without_logits(record: Record) -> Record:
    """Return the record as it would be now that base logits are recomputed from the states, not stored."""
    settings = record["settings"]
    if record["step"] == "states" and _STEERED in settings:
        settings = {name: value for name, value in settings.items() if name != _STEERED}
    elif record["step"] in _READ_LOGITS and _STEERED not in settings and (count := _contexts_steered(record)):
        settings = settings | {_STEERED: count}
    else:
        return record
    files = {
        part: {name: each for name, each in record[part].items() if not is_retired(each["path"])}
        for part in ("inputs", "outputs")
    }
    return _keyed(record | files | {"settings": settings})


def as_of_today(record: Record) -> Record:
    """Return a record of format 2 with the inputs, outputs, settings and key that it would have today."""
    return _without_logits(without_strays(record))


def _was_misread(step: str, config: Record) -> bool:
    depth = config.get("text_config", config).get("num_hidden_layers")
    towers = [config.get(name) or {} for name in ("vision_config", "audio_config")]
    # A vision or audio tower with as many layers as the text model could have been steered instead.
    has_twin = depth and any(tower.get("num_hidden_layers") == depth for tower in towers)
    is_decoder = config.get("is_decoder") or config.get("causal")
    wrote_wrongly = has_twin or (is_decoder and config["model_type"] in _MISREAD_DECODERS.split())
    return config["model_type"] in _MISREAD[step].split() or bool(step == "generation" and wrote_wrongly)


def was_misread(record: Record) -> bool:
    """Return whether an earlier release got this result wrong, although its key is current.

    Only a few architectures are affected, so a new version of the step would waste GPU hours on all others.
    """
    if record["step"] not in _MISREAD or "self_checked" in record:
        return False
    with suppress(OSError, ValueError, KeyError, AttributeError):  # its files are not here, as in an export
        folders = (Checkpoint.of(model).weights.folder() for model in record["models"].values())
        configs = (json.loads((folder / "config.json").read_bytes()) for folder in folders)
        return any(_was_misread(record["step"], config) for config in configs)
    return False


def in_todays_terms(record: Record, job: Job) -> Record:
    """Return the record as this release would have written it, so that it can be compared with `job`.

    `job` is the one that writes the record's outputs today. A record of format 1 counts as version 1.
    """
    if not is_format_1(record):
        return as_of_today(record)
    settings = {name: value for name, value in record["wildcards"].items() if name in job.settings}
    settings |= {_RENAMED_SETTINGS.get(name, name): value for name, value in record["settings"].items()}
    roles = {path: role for role, path in job.inputs.items()}
    inputs = {roles.get(entry["path"], role): entry for role, entry in record["inputs"].items()}
    if "checkpoint" in inputs:
        inputs["checkpoint"] = inputs["checkpoint"] | {"contents": model_contents(record)}
    return as_of_today(_keyed(record | {"version": 1, "settings": settings, "inputs": inputs}))


def record_of_input(entry: Record, first_makers: Mapping[tuple[str, str], Record]) -> str | None:
    """Return the checksum of the record that one of a job's inputs had when the job read it.

    Format 1 does not store that. But a format 1 record is older than any job that wrote the same bytes again,
    so it is the one in `first_makers`, which has the earliest record for each path and hash.
    """
    first = first_makers.get((entry["path"], entry["sha256"]), {})
    checksum: str | None = entry.get("record", first.get("checksum"))
    return checksum


def may_name_paths(record: Record) -> bool:
    """Return whether this is an early report or methods paragraph, which may hold a user's paths."""
    return bool(record.get("version", 1) <= _LAST_VERSIONS_WITH_PATHS.get(record["step"], 0))


def names_in_vectors(name: str, model: Record) -> tuple[str, str]:
    """Return what an exported vector may call a local model: the study's name or, in 0.2.0, its folder's."""
    return name, Path(model["source"]).name


def require_shifts(leakage: Path) -> None:
    """Refuse a table `leakage` from before it had the column `shift`."""
    if "shift" not in read_columns(leakage):
        raise UserError(
            "The study's leakage is from isogloss 0.2 or older, which counted the fall of the source "
            "language as a rise of all others. `isogloss run leakage` corrects it, with no forward pass."
        )


def _index_again(record: Record, maker: Maker) -> None:
    job = maker(next(iter(record["outputs"].values()))["path"])
    if job or not is_format_1(record):
        results.index((in_todays_terms(record, job) if job else as_of_today(record))["key"], record)


def _share(record: Record) -> None:
    """Give arrays the permissions of their record. 0.2.0 wrote them for their owner alone."""
    for each in record["outputs"].values():
        for path in (Path(each["path"]), results.FILES / each["sha256"]):
            with suppress(OSError):  # it is gone, or another person's
                if each["path"].endswith(".safetensors") and path.stat().st_mode & 0o777 == 0o600:
                    shutil.copymode(results.record_file(record["checksum"]), path)


def is_migrated(study: Path = Path()) -> bool:
    return os.path.exists(study / _DONE)


def migrate_store(maker: Maker) -> None:
    """Bring the store of an earlier release up to date, unless that was done before."""
    if is_migrated():
        return
    for pin in _OLD_COMMITS.glob("[!.]*"):
        results.write_hash(layout.COMMITS / pin.name, pin.read_text())
        pin.unlink()
    for record in results.keyed_records():
        results.remember(record)
        _index_again(record, maker)
        _share(record)
    _DONE.parent.mkdir(parents=True, exist_ok=True)
    _DONE.touch()
