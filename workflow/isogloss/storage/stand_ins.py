"""A pointer file (`StandIn`) is a small file that replaces a matrix which the model's own files hold.

It gives the matrix's type and shape, and the SHA-256 that a safetensors file of only that matrix would have.
It has no path. The matrix is found by that hash among the weights listed in the `checkpoint.json` beside the
pointer file. So a model may move, and a changed model is never mistaken for the old one.
"""

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from isogloss import layout
from isogloss.errors import UserError
from isogloss.storage.drafts import drafting
from isogloss.storage.remembered import remembered_hash
from isogloss.storage.weight_files import (
    HEADS,
    LENGTH_BYTES,
    SUFFIX,
    StoredTensor,
    held_at,
    model_folder,
    read_header,
)

# NumPy has no bfloat16, so such a matrix is stored as its bit patterns, under this name.
BFLOAT16_BITS = "bfloat16_bits"
MATRIX = "matrix"
CHECKPOINT = "checkpoint.json"
MOST_BYTES = 512
_MARK = b'{"isogloss_stand_in": 1'
_BLOCK_BYTES = 1 << 20
_LAST_FOUND: dict[str, StoredTensor] = {}  # by hash, to avoid reading every shard's header again


class Place(NamedTuple):
    """The location of a row-major matrix within a file."""

    file: Path
    start: int
    dtype: str  # as safetensors names it
    shape: list[int]


def _own_header(tensor: StoredTensor) -> bytes:
    """Return what safetensors writes before the matrix, in a file that holds nothing else."""
    name, dtype = (BFLOAT16_BITS, "I16") if tensor.dtype == "BF16" else (MATRIX, tensor.dtype)
    entry = {"dtype": dtype, "shape": tensor.shape, "data_offsets": [0, tensor.stop - tensor.start]}
    header = json.dumps({name: entry}, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(LENGTH_BYTES, "little") + header


def _hash(tensor: StoredTensor, holder: Path, start: int) -> str:
    header = _own_header(tensor)

    def compute() -> str:
        digest, left = hashlib.sha256(header), tensor.stop - tensor.start
        with holder.open("rb") as file:
            file.seek(start)
            while block := file.read(min(left, _BLOCK_BYTES)):
                digest.update(block)
                left -= len(block)
        return digest.hexdigest()

    return remembered_hash(holder, compute, f"-{start}-{hashlib.sha256(header).hexdigest()[:16]}")


class StandIn(NamedTuple):
    sha256: str
    dtype: str
    shape: list[int]

    @classmethod
    def of(cls, tensor: StoredTensor) -> "StandIn | None":
        """Return the pointer to a checkpoint's tensor, or None if its bytes are not on this machine."""
        held = held_at(tensor)
        return held and cls(_hash(tensor, *held), tensor.dtype, tensor.shape)

    def encoded(self) -> bytes:
        """Return the file's bytes. They end with their own hash, so that damage shows."""
        members = {"isogloss_stand_in": 1, **self._asdict()}
        seal = hashlib.sha256(json.dumps(members).encode()).hexdigest()
        return json.dumps(members | {"checksum": seal}).encode() + b"\n"

    @classmethod
    def decoded(cls, content: bytes) -> "StandIn | None":
        if content.startswith(_MARK):
            with suppress(ValueError, KeyError):
                found = cls(*map(json.loads(content).__getitem__, cls._fields))
                return found if found.encoded() == content else None
        return None

    @classmethod
    def read(cls, path: Path) -> "StandIn | None":
        """Return the pointer in this file, or None if the file is absent or is not a pointer file."""
        with suppress(FileNotFoundError), path.open("rb") as file:
            return cls.decoded(file.read(MOST_BYTES))
        return None

    def write(self, path: Path) -> None:
        with drafting(path) as draft:
            draft.write_bytes(self.encoded())

    def _candidates(self, files: Collection[Path]) -> Iterator[StoredTensor]:
        if (last := _LAST_FOUND.get(self.sha256)) and last.file in files:
            yield last
        alike: list[tuple[str, StoredTensor]] = []
        for path in files:
            with suppress(ValueError):  # a damaged file holds nothing
                tensors = (read_header(path) or {}).items()
                alike += [(n, each) for n, each in tensors if (each.dtype, each.shape) == self[1:]]
        yield from (each for _, each in sorted(alike, key=lambda named: not named[0].endswith(HEADS)))

    def find(self, files: Collection[Path]) -> Place | None:
        """Return where these safetensors files, or their pieces, hold the matrix with this hash."""
        for tensor in self._candidates(files):
            if (held := held_at(tensor)) and _hash(tensor, *held) == self.sha256:
                _LAST_FOUND[self.sha256] = tensor
                return Place(*held, tensor.dtype, tensor.shape)
        return None


def own_place(path: Path) -> Place:
    """Return the location of the single matrix in an ordinary safetensors file."""
    if (header := read_header(path)) is None:
        raise FileNotFoundError(path)
    ((name, tensor),) = header.items()
    return Place(path, tensor.start, "BF16" if name == BFLOAT16_BITS else tensor.dtype, tensor.shape)


def weights_beside(path: Path) -> tuple[list[Path], bool]:
    """Return the weight files of the model that this result belongs to, and whether it is from the Hub."""
    members = json.loads(path.with_name(CHECKPOINT).read_bytes())
    part = members.get("base") or members
    study = next((each.parents[1] for each in path.parents if each.match(str(layout.CACHE))), Path())
    folder = study / model_folder(part["source"], part["commit"])
    return [folder / name for name in part["files"] if name.endswith(SUFFIX)], part["commit"] is not None


def locate_matrix(path: Path) -> Place:
    """Return the location of this file's matrix: in the file, or in the model's if it is a pointer file."""
    if (stand_in := StandIn.read(path)) is None:
        return own_place(path)
    files, is_on_hub = weights_beside(path)
    if place := stand_in.find(files):
        return place
    remedy = (
        "Run the study again where the Hub can be reached."
        if is_on_hub
        else "Put the model back, or give its new folder in the config. Finished results are kept."
    )
    raise UserError(
        f"The unembedding is read from the model's own files, and {files[0].parent} no longer holds the "
        f"matrix that the study used. {remedy}"
    )
