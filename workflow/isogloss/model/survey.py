"""Finds a model's size, and what is left to download, without fetching weights or pinning a commit."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from isogloss.errors import UserError
from isogloss.model import checkpoint as files
from isogloss.model.tensors import measure_size, stored_tensors
from isogloss.storage.weight_files import MOST_HEADER_BYTES, SUFFIX, Stored, parse_header, pieces_of, stated
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.pins import ANY_REVISION, commit_file, is_lost_folder

_PATIENCE = 5  # seconds, for each answer of the Hub


class Survey(NamedTuple):
    size: dict[str, int]  # as `fetch_model` would record it
    is_masked: bool
    downloads: dict[Path, int]  # the bytes of each file that the Hub cache lacks, by its place there

    def without_layers(self) -> dict[Path, int]:
        """Return the downloads of a run that reads no weights but the unembedding."""
        weights = [
            path for path in self.downloads if path.suffix == SUFFIX and path.name != files.ADAPTER_WEIGHTS
        ]
        others = {path: size for path, size in self.downloads.items() if path not in weights}
        if not weights:
            return others
        rows, width, stored_bytes, parameters = map(
            self.size.__getitem__, ("rows", "width", "stored_bytes", "parameters")
        )
        matrix = rows * width * (4 if stored_bytes > 3 * parameters else 2)
        return others | {weights[0]: max(0, matrix - sum(map(_bytes_in_pieces, weights)))}


_Part = tuple[Survey | files.Base, dict[Path, int]]  # a model or an adapter's base, and its own downloads


def _described(folder: Path, sizes: dict[str, int], stored: Stored) -> Survey | files.Base:
    """Describe a model whose configs are in `folder`, or return its base if it is an adapter."""
    if files.is_adapter(sizes):
        return files.named_base(folder)
    config = json.loads((folder / files.CONFIG).read_bytes())
    # transformers knows for certain which models are masked, but it would import torch.
    names = f"{config.get('model_type')} {config.get('architectures')}"
    is_masked = ("bert" in names or "ForMaskedLM" in names) and not config.get("is_decoder")
    return Survey(measure_size(stored, sum(sizes.values()), folder / files.CONFIG), is_masked, {})


def _bytes_in_pieces(path: Path) -> int:
    return sum(stop - start for start, stop in pieces_of(path))


def _in_folder(folder: Path) -> _Part:
    """Describe a model whose weights are in this folder, or in the Hub cache as far as their headers."""
    names = files.names_with_pieces(folder)
    paths = (
        folder / name for name in files.small_files(names) + files.weight_files(str(folder), names, folder)
    )
    sizes = {path: said.size if (said := stated(path)) else path.stat().st_size for path in paths}
    named = {path.name: size for path, size in sizes.items()}
    missing = {path: size - _bytes_in_pieces(path) for path, size in sizes.items() if not path.is_file()}
    return _described(folder, named, stored_tensors(folder, named)), missing


def _first_bytes(url: str, count: int = MOST_HEADER_BYTES) -> bytes:
    """Return the start of a file on the Hub. No more is read, even from a server that ignores ranges."""
    from huggingface_hub import get_session, hf_raise_for_status
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    count, content = min(count, MOST_HEADER_BYTES), b""
    headers = build_hf_headers() | {"Range": f"bytes=0-{count - 1}"}
    with get_session().stream("GET", url, headers=headers, timeout=_PATIENCE) as response:
        hf_raise_for_status(response)
        for chunk in response.iter_bytes():
            if len(content := content + chunk) >= count:
                break
    return content[:count]


def _header(url: str) -> Stored:
    """Return the names and shapes of the tensors in a safetensors file, which lists them at its start."""
    return parse_header(_first_bytes(url, 8 + int.from_bytes(_first_bytes(url, 8), "little")), Path())


def _on_hub(source: str, revision: str, scratch: Path) -> _Part:
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url

    info = HfApi().model_info(source, revision=revision, files_metadata=True, timeout=_PATIENCE)
    listed = {file.rfilename: file.size for file in info.siblings or []}
    urls = {name: hf_hub_url(source, name, revision=info.sha) for name in listed}
    for name in listed.keys() & {files.CONFIG, files.ADAPTER_CONFIG, files.WEIGHT_INDEX}:
        (scratch / name).write_bytes(_first_bytes(urls[name]))
    weights = files.weight_files(source, listed, scratch)
    names = files.small_files(listed) + weights

    def size(name: str) -> int:
        return listed[name] or get_hf_file_metadata(urls[name], timeout=_PATIENCE).size or 0

    with ThreadPoolExecutor(8) as pool:
        sizes = dict(zip(names, pool.map(size, names), strict=True))
        headers = pool.map(_header, map(urls.__getitem__, weights))
        stored = {name: tensor for header in headers for name, tensor in header.items()}
    cached = Checkpoint(source, info.sha, {}).folder()
    missing = {cached / name: sizes[name] for name in names if not (cached / name).is_file()}
    return _described(scratch, sizes, stored), missing


def _why_not(source: str, error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    return {
        "GatedRepoError": f"{source} is gated, and needs the HF_TOKEN of an account that has access.",
        "RevisionNotFoundError": f"{source} has no such revision.",
        "RepositoryNotFoundError": f"{source} is neither a folder nor a model that you can see on the Hub.",
    }.get(type(error).__name__, f"the Hub did not describe {source} ({status or type(error).__name__}).")


def _part(source: str, revision: str | None, is_local: bool, asks_hub: bool) -> _Part:
    if is_local:
        return _in_folder(Path(source))
    from huggingface_hub import constants

    if is_lost_folder(source, revision):
        raise UserError(f"there is no folder {source}.")
    pins = (commit_file(source, each) for each in (revision, ANY_REVISION))
    wanted = next((path.read_text() for path in pins if path.exists()), revision or "main")
    ref = Checkpoint(source, "any", {}).folder().parents[1] / "refs" / wanted
    with suppress(UserError, OSError):  # the cache may have no weights, as after `isogloss check`
        return _in_folder(Checkpoint(source, ref.read_text() if ref.is_file() else wanted, {}).folder())
    if constants.HF_HUB_OFFLINE or not asks_hub:
        why = "HF_HUB_OFFLINE is set" if asks_hub else "only `isogloss run --dry-run` asks the Hub"
        raise UserError(f"{source} is not in the Hub cache, and {why}.")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return _on_hub(source, wanted, Path(scratch))
    except UserError:
        raise
    except Exception as error:  # the client's transport errors have no common base across its versions
        raise UserError(_why_not(source, error)) from None


def survey(source: str, revision: str | None, is_local: bool, asks_hub: bool) -> Survey:
    """Describe a model from its folder, or else from the Hub cache, or else from the Hub.

    An adapter is given its base's size. If the model cannot be described, a `UserError` says why.
    """
    try:
        found, downloads = _part(source, revision, is_local, asks_hub)
        if isinstance(found, files.Base):
            found, of_base = _part(*found, asks_hub)
            downloads |= of_base
    except (OSError, ValueError, AttributeError) as error:
        raise UserError(f"the files of {source} cannot be read ({error}).") from None
    if isinstance(found, files.Base):
        raise UserError(f"the base of {source} is an adapter too.")
    return found._replace(downloads=downloads)
