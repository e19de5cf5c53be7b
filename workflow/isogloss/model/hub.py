"""Finds a model in its folder, or downloads it from the Hub at the commit that the study has pinned."""

from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, constants, hf_hub_download
from huggingface_hub.errors import (
    EntryNotFoundError,
)

from isogloss.errors import UserError
from isogloss.model.checkpoint import (
    ADAPTER_CONFIG,
    CONFIG,
    WEIGHTS,
    is_adapter,
    likely_shards,
    named_base,
    names_in,
    names_with_pieces,
    require_format,
    small_files,
    tokenizer_files,
    weight_files,
)
from isogloss.model.hub_messages import explaining_download
from isogloss.model.remote_file import RemoteFile
from isogloss.model.tensors import stored_tensors
from isogloss.storage.weight_files import SUFFIX, held_at, is_described, model_folder, pieces_folder, stated
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import content_hash
from isogloss.store.pins import is_lost_folder, kept_commit, lost_folder

_REQUESTS_AT_ONCE = 8


def _resolve(source: str, revision: str | None) -> str:
    # The cache names a snapshot's folder for its commit. Unlike the API, this also works offline.
    for name in (CONFIG, ADAPTER_CONFIG):
        with suppress(EntryNotFoundError):
            return Path(hf_hub_download(source, name, revision=revision)).parent.name
    return str(HfApi().model_info(source, revision=revision).sha)


def _listing(source: str, revision: str | None) -> tuple[str, list[str]]:
    if is_lost_folder(source, revision):
        raise UserError(f"{(fault := lost_folder(source))[0].upper()}{fault[1:]}")
    with explaining_download(source):
        commit = kept_commit(source, revision, lambda: _resolve(source, revision))
        if constants.HF_HUB_OFFLINE:
            return commit, names_with_pieces(model_folder(source, commit))
        return commit, [file.rfilename for file in HfApi().model_info(source, revision=commit).siblings or []]


def _locate_part(source: str, revision: str | None, is_local: bool, weights: bool) -> Checkpoint:
    commit, names = (None, names_in(Path(source))) if is_local else _listing(source, revision)
    require_format(source, names)
    needed = small_files(names)
    if commit:
        if not is_adapter(names):  # the config that a merged adapter left behind
            needed = [name for name in needed if name != ADAPTER_CONFIG]
        download_files(source, commit, needed)
    if weights or any(name.endswith(".safetensors") for name in names):
        large = weight_files(source, names, Checkpoint(source, commit, {}).folder())
        needed += large
        if commit and weights:
            download_files(source, commit, large)
    return Checkpoint(source, commit, dict.fromkeys(needed, ""))


def _locate_tokenizer(source: str, revision: str | None, local: bool) -> Checkpoint:
    try:
        commit, names = (None, names_in(Path(source))) if local else _listing(source, revision)
        needed = tokenizer_files(source, names)
        if commit:
            download_files(source, commit, needed)
    except UserError as error:
        raise UserError(f"The model's `tokenizer` cannot be used. {error}") from error
    return Checkpoint(source, commit, dict.fromkeys(needed, ""))


def locate_model(settings: Mapping[str, Any], weights: bool = True) -> Checkpoint:
    """Locate all parts of the model that these settings of `fetch_model` name."""
    # The tokenizer is first, so that a misspelt one is noticed before the weights are downloaded.
    tokenizer = _locate_tokenizer(**named) if (named := settings.get("tokenizer")) else None
    found = locate(settings["source"], settings["revision"], settings["local"], weights)
    return replace(found, tokenizer=tokenizer)


def locate(source: str, revision: str | None, is_local: bool, weights: bool = True) -> Checkpoint:
    """Locate a model, and its base if it is an adapter. The result has no hashes yet.

    If `weights` is false, the weights are neither downloaded nor required.
    """
    found = _locate_part(source, revision, is_local, weights)
    if not is_adapter(found.files):
        return found
    named = named_base(found.folder())
    if named.is_local and not is_local:  # its files must be known before any download, to notice edits
        raise UserError(
            f"{source} is an adapter on the Hub whose base is the folder {named.source}. "
            f"Download it with `hf download {source} --local-dir DIR`, and give that folder."
        )
    try:
        base = _locate_part(*named, weights)
    except UserError as error:
        raise UserError(
            f"{source} is an adapter, and its {ADAPTER_CONFIG} names the base. {error}"
        ) from error
    if is_adapter(base.files):
        raise UserError(f"The base of {source}, {base.source}, is an adapter too. Merge that one first.")
    return replace(found, base=base)


def download_files(source: str, commit: str, names: list[str]) -> None:
    with explaining_download(source):
        for name in names:
            hf_hub_download(source, name, revision=commit)


def optional_file(source: str, commit: str, name: str) -> Path | None:
    """Return the path of a file, downloading it if needed, or None if the model has no such file."""
    if not (path := Checkpoint(source, commit, {}).folder() / name).is_file():
        with explaining_download(source):
            listed = HfApi().model_info(source, revision=commit).siblings or []
        if name not in (file.rfilename for file in listed):
            return None
        download_files(source, commit, [name])
    return path


def known_hash(path: Path) -> str:
    """Return the file's SHA-256: from its bytes if it is here, and otherwise as the Hub stated it."""
    said = stated(path)  # first, since another run removes it once the file is whole
    if not (checksum := content_hash(path) or (said and said.sha256)):
        raise UserError(f"{path} is gone. Put it back, and run the study again.")
    return checksum


def _require_unchanged(part: Checkpoint, names: Iterable[str]) -> None:
    for name in names:
        if known_hash(path := part.folder() / name) != part.files[name]:
            place = path if path.is_file() else pieces_folder(path)
            raise UserError(
                f"{place} is not the file that this study was started with. Delete it and run again."
            )


def describe_weights(checkpoint: Checkpoint) -> None:
    """Download what the inspection reads: the headers of the full weights, and every other file whole."""
    weights = checkpoint.weights
    for part in checkpoint.parts():
        whole = (name for name in part.files if not (part is weights and name.endswith(SUFFIX)))
        if part.commit:
            download_files(part.source, part.commit, [n for n in whole if not (part.folder() / n).is_file()])
    names = [name for name in weights.files if not is_described(weights.folder() / name)]
    if not (names and (commit := weights.commit)):
        return
    is_sharded = WEIGHTS not in weights.files
    likely = likely_shards(weights.folder(), bool(checkpoint.base)) if is_sharded else {WEIGHTS}

    def describe(name: str, asks_ranges: bool) -> bool:
        return RemoteFile(weights.source, commit, name).describe(asks_ranges, name in likely)

    # The first shows whether the server takes range requests. If it does not, that shard is needed anyway.
    first, *others = sorted(names, key=lambda name: name not in likely)
    with explaining_download(weights.source), ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        list(pool.map(partial(describe, asks_ranges=describe(first, True)), others))


def bring_back_headers(checkpoint: Checkpoint) -> None:
    """Download the files and headers again if the Hub cache has lost them, and check their hashes."""
    describe_weights(checkpoint)
    for part in checkpoint.parts():
        _require_unchanged(part, part.files)


def download_tensors(part: Checkpoint, names: list[str]) -> list[str]:
    """Download these tensors of a Hub model whose headers are here, and return the names of their files."""
    stored, files = stored_tensors(part.folder(), part.files), []
    for tensor in map(stored.__getitem__, names):
        files.append(file := tensor.file.relative_to(part.folder()).as_posix())
        if part.commit and not held_at(tensor):
            with explaining_download(part.source):
                RemoteFile(part.source, part.commit, file).download_tensor(tensor, part.files[file])
    return files


def complete_files(part: Checkpoint, names: Collection[str]) -> None:
    """Download what the Hub cache lacks of these files, and check them against the study's hashes."""
    for name in names:
        path = part.folder() / name
        if part.commit and (pieces_folder(path).exists() or not path.is_file()):
            with explaining_download(part.source):
                RemoteFile(part.source, part.commit, name).complete(part.files[name])
    _require_unchanged(part, names)


def bring_back(checkpoint: Checkpoint) -> None:
    """Download all of the checkpoint's files in full, and check them against the study's hashes."""
    for part in checkpoint.parts():
        complete_files(part, part.files)
