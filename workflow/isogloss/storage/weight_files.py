"""Finds the bytes of a model's safetensors files, whether a file is whole or only pieces were downloaded.

The pieces of `snapshots/<commit>/<name>` in the Hub cache lie in the folder `pieces/<commit>/<name>/`, each
named `<start>-<stop>` for the bytes that it holds. A piece appears only once it is complete.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SUFFIX = ".safetensors"
PIECES = "pieces"
UNFINISHED = ".incomplete"  # the suffix of a download that has yet to end
LENGTH_BYTES = 8  # a file starts with the length of its header
MOST_HEADER_BYTES = 10**8  # the format's own limit
HEADS = ("lm_head.weight", "embed_out.weight", "decoder.weight")  # the usual names of an unembedding
_STATED = "stated.json"
_IN_HUB_CACHE = re.compile(r"(.*/models--[^/]+)/snapshots/(.+)")


class StoredTensor(NamedTuple):
    file: Path
    shape: list[int]
    dtype: str  # as safetensors names it
    start: int = 0  # its bytes in the file
    stop: int = 0


Stored = dict[str, StoredTensor]


class Stated(NamedTuple):
    """What the Hub says of a file that was not downloaded whole."""

    sha256: str
    size: int


def model_folder(source: str, commit: str | None) -> Path:
    if commit is None:
        return Path(source)
    from huggingface_hub.constants import HF_HUB_CACHE

    # The Hub cache's documented layout. Loading by path takes no lock and needs no network.
    return Path(HF_HUB_CACHE, f"models--{source.replace('/', '--')}", "snapshots", commit)


def pieces_folder(path: Path) -> Path:
    """Return where the pieces of this file or snapshot lie. Outside the Hub cache, no such folder exists."""
    found = _IN_HUB_CACHE.fullmatch(path.as_posix())
    return Path(found[1], PIECES, found[2]) if found else path / PIECES


def piece_file(path: Path, start: int, stop: int) -> Path:
    return pieces_folder(path) / f"{start}-{stop}"


def pieces_of(path: Path) -> dict[tuple[int, int], Path]:
    """Return the file's pieces in order, by their first byte and the one after their last."""
    named = ((re.fullmatch(r"(\d+)-(\d+)", each.name), each) for each in pieces_folder(path).glob("*"))
    return dict(sorted(((int(span[1]), int(span[2])), each) for span, each in named if span))


def stated_file(path: Path) -> Path:
    return pieces_folder(path) / _STATED


def stated(path: Path) -> Stated | None:
    with suppress(OSError, ValueError, TypeError):
        return Stated(**json.loads(stated_file(path).read_bytes()))
    return None


def is_described(path: Path) -> bool:
    """Return whether the file is here, or else the size and hash that the Hub stated for it."""
    return stated(path) is not None or path.is_file()


def held_at(tensor: StoredTensor) -> tuple[Path, int] | None:
    """Return the file that holds the tensor's bytes on this machine, and where they start in it."""
    if not tensor.file.is_file():
        with suppress(OSError):
            piece = piece_file(tensor.file, tensor.start, tensor.stop)
            if piece.stat().st_size == tensor.stop - tensor.start:
                return piece, 0
    # Another run may just have completed the file, and removed its pieces.
    return (tensor.file, tensor.start) if tensor.file.is_file() else None


def parse_header(start: bytes, path: Path) -> Stored:
    """Return the tensors that a file's first bytes list. Raise `ValueError` if they are not a header."""
    end = LENGTH_BYTES + int.from_bytes(start[:LENGTH_BYTES], "little")
    try:
        return {
            name: StoredTensor(path, each["shape"], each["dtype"], *(end + at for at in each["data_offsets"]))
            for name, each in json.loads(start[LENGTH_BYTES:end]).items()
            if name != "__metadata__"
        }
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("its header does not list tensors") from error


def _with_header(path: Path) -> Iterator[Path]:
    yield path
    yield from (piece for (start, _), piece in pieces_of(path).items() if start == 0)
    yield path  # again, since another run may just have completed it


def read_header(path: Path) -> Stored | None:
    """Return the tensors of a safetensors file, or None if neither it nor its header is here."""
    for holder in _with_header(path):
        with suppress(FileNotFoundError, NotADirectoryError), holder.open("rb") as file:
            length = file.read(LENGTH_BYTES)
            header = file.read(min(int.from_bytes(length, "little"), MOST_HEADER_BYTES))
            return parse_header(length + header, path)
    return None


def drop_tensors(path: Path) -> None:
    """Delete the tensors that were downloaded alone. The header stays, and so does a whole file."""
    for (start, _), piece in pieces_of(path).items():
        if start:
            piece.unlink(missing_ok=True)
