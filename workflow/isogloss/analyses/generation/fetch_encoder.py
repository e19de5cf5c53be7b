"""Finds or downloads the sentence encoder, at a commit that the study keeps."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from isogloss.errors import UserError
from isogloss.model.encoder import FIRST, LAST, MEAN, FetchedEncoder, write_encoder
from isogloss.model.token_ids import TokenIds
from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import sha256

_POOLINGS = {"mean_tokens": MEAN, "mean": MEAN, "cls_token": FIRST, "cls": FIRST, "lasttoken": LAST}
_PLAIN_MODULES = ("Transformer", "Pooling", "Normalize")
_MOST_TOKENS = 256


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(f"{path} cannot be read ({error}). Copy the encoder again.") from error


def _pooling(found: Checkpoint) -> tuple[str, str]:
    """Return how sentence-transformers would pool this encoder, and the file that says so."""
    from isogloss.model.hub import download_files

    remedy = "Give `generation.encoder` another sentence-transformers model."
    if "modules.json" not in found.files:
        raise UserError(f"{found.source} has no modules.json, so it is not a sentence encoder. {remedy}")
    modules = {
        each["type"].rpartition(".")[2]: each["path"] for each in _json(found.folder() / "modules.json")
    }
    if found.base or "Pooling" not in modules or modules.keys() - {*_PLAIN_MODULES}:
        raise UserError(
            f"{found.source} is not a plain transformer with pooling ({', '.join(modules)}). {remedy}"
        )
    name = f"{modules['Pooling']}/config.json"
    if found.commit:
        download_files(found.source, found.commit, [name])
    config, prefix = _json(found.folder() / name), "pooling_mode_"
    modes = [key.removeprefix(prefix) for key, is_on in config.items() if key.startswith(prefix) and is_on]
    mode = str(config.get("pooling_mode") or " and ".join(modes))
    if mode not in _POOLINGS:
        raise UserError(f"{found.source} pools by {mode}, not by the mean, first or last token. {remedy}")
    return _POOLINGS[mode], name


def fetch(source: str, revision: str | None, is_local: bool) -> FetchedEncoder:
    from isogloss.model.hub import locate

    found = locate(source, revision, is_local)
    pooling, name = _pooling(found)
    limits = "sentence_bert_config.json"
    stated = _json(found.folder() / limits).get("max_seq_length") if limits in found.files else None
    files = {each: sha256(found.folder() / each) for each in (*found.files, name)}
    return FetchedEncoder(replace(found, files=files), pooling, min(stated or _MOST_TOKENS, _MOST_TOKENS))


def run(step: Step) -> None:
    encoder = None
    if step.settings["source"] and TokenIds.read(step.inputs["vocabulary"]).mask is None:
        try:
            encoder = fetch(*(step.settings[name] for name in ("source", "revision", "local")))
        except UserError as error:
            # A study that names no encoder must still finish without access to the Hub.
            if not step.options["is_default"]:
                raise
            step.facts["warnings"] = [
                f"The meaning of generated text is not scored. {error} "
                "Then run `isogloss run -- --forcerun fetch_encoder`."
            ]
    write_encoder(step.outputs["encoder"], encoder)
