"""Downloads one safetensors file of the Hub in pieces, by range requests, and completes it later."""

import json
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from huggingface_hub import (
    constants,
    get_hf_file_metadata,
    get_session,
    hf_hub_download,
    hf_hub_url,
    hf_raise_for_status,
)
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import WeakFileLock, build_hf_headers  # type: ignore[attr-defined]

from isogloss.errors import UserError
from isogloss.storage import weight_files
from isogloss.storage.drafts import drafting
from isogloss.storage.weight_files import LENGTH_BYTES, MOST_HEADER_BYTES, UNFINISHED, Stated, StoredTensor
from isogloss.store.hashes import bytes_hash, content_hash, sha256

_WAITS = (1, 2, 4, 8)  # seconds to wait after each consecutive attempt that brought no bytes


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _is_transient(error: Exception) -> bool:
    if isinstance(error, HfHubHTTPError):
        return error.response.status_code in (408, 429) or error.response.status_code >= 500
    return not isinstance(error, OSError | UserError)  # the client's transport errors have no common base


def _write(response: Any, path: Path, mode: str) -> None:
    with path.open(mode) as file:
        for chunk in response.iter_bytes():
            file.write(chunk)


class RemoteFile:
    def __init__(self, source: str, commit: str, name: str) -> None:
        self._source, self._commit, self._name = source, commit, name
        self._repository = weight_files.model_folder(source, commit).parents[1]
        self.path = weight_files.model_folder(source, commit) / name
        self._folder = weight_files.pieces_folder(self.path)
        self._whole = self._folder / f"whole{UNFINISHED}"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keep other runs from downloading the same bytes at the same time."""
        name = bytes_hash(f"{self._commit}/{self._name}".encode())
        lock = self._repository.parent / ".locks" / self._repository.name / f"pieces-{name}.lock"
        lock.parent.mkdir(parents=True, exist_ok=True)
        with WeakFileLock(lock):
            yield

    def _url(self) -> str:
        return hf_hub_url(self._source, self._name, revision=self._commit)

    def _request(self, draft: Path, start: int, stop: int, takes_whole: bool) -> bool:
        headers = build_hf_headers() | {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
        # The session leaves out the token when it follows a redirect to another host.
        with get_session().stream(
            "GET", self._url(), headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
        ) as response:
            hf_raise_for_status(response)
            if response.status_code != 206:
                if takes_whole:
                    _write(response, self._whole, "wb")
                return False
            sent = re.match(r"bytes (\d+)-(\d+)/", said := response.headers.get("Content-Range", ""))
            if not (sent and start == int(sent[1]) <= int(sent[2]) < stop):
                raise UserError(
                    f"Asked for bytes {start}-{stop - 1} of {self._name}, the server sent `{said}`. "
                    f"Download the model whole: `hf download {self._source} --revision {self._commit}`."
                )
            _write(response, draft, "ab")
            return True

    def _extend(self, draft: Path, start: int, stop: int, takes_whole: bool = True) -> bool:
        """Make `draft` hold the bytes from `start` to `stop`, keeping those that it has.

        Return False if the server answers with the whole file, which is then read only with `takes_whole`.
        """
        self._folder.mkdir(parents=True, exist_ok=True)
        waits = iter(_WAITS)
        while (reached := start + _size(draft)) < stop:
            failure: Exception = ConnectionError("the server sent no bytes")
            try:
                if not self._request(draft, reached, stop, takes_whole):
                    return False
            except Exception as error:
                if not _is_transient(failure := error):
                    raise
            if start + _size(draft) > reached:
                waits = iter(_WAITS)
            elif wait := next(waits, 0):
                time.sleep(wait)
            else:
                raise failure
        return True

    def _download_header(self, size: int, takes_whole: bool) -> bool:
        (draft := self._folder / f"header{UNFINISHED}").unlink(missing_ok=True)
        if not self._extend(draft, 0, LENGTH_BYTES, takes_whole):
            return False
        stop = LENGTH_BYTES + int.from_bytes(draft.read_bytes(), "little")
        with suppress(ValueError):
            if stop <= min(size, MOST_HEADER_BYTES):
                if not self._extend(draft, 0, stop, takes_whole):
                    return False
                tensors = weight_files.parse_header(draft.read_bytes(), self.path).values()
                if max((each.stop for each in tensors), default=stop) == size:
                    draft.replace(weight_files.piece_file(self.path, 0, stop))
                    return True
        raise UserError(
            f"{self._name} of {self._source} arrived with a damaged header. Try again, or give another model."
        )

    def describe(self, asks_ranges: bool, is_read: bool) -> bool:
        """Record the Hub's hash of the file, and download its header. Return whether ranges are served.

        If they are not, the file is downloaded whole if `is_read`, and otherwise not at all.
        """
        with self._locked():
            if weight_files.is_described(self.path):
                return asks_ranges
            said = get_hf_file_metadata(self._url(), timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT)
            if not (said.size and said.etag and re.fullmatch("[0-9a-f]{64}", said.etag)):
                self._download_whole()  # its hash can only be had from its bytes
                return asks_ranges
            if self._blob(said.etag).exists():  # as part of another commit
                self._complete(said.etag)
                return asks_ranges
            has_header = asks_ranges and self._download_header(said.size, is_read)
            if has_header or not is_read:
                with drafting(weight_files.stated_file(self.path)) as draft:
                    draft.write_text(json.dumps(Stated(said.etag, said.size)._asdict()))
            else:
                self._place(said.etag)
            return has_header

    def download_tensor(self, tensor: StoredTensor, checksum: str) -> None:
        """Download one tensor of the file, whose SHA-256 is `checksum`."""
        with self._locked():
            if not weight_files.held_at(tensor):
                piece = weight_files.piece_file(self.path, tensor.start, tensor.stop)
                if self._extend(draft := piece.with_suffix(UNFINISHED), tensor.start, tensor.stop):
                    draft.replace(piece)
                else:
                    self._place(checksum)

    def complete(self, checksum: str) -> None:
        """Download what the pieces lack, so that the Hub cache has the whole file with this SHA-256."""
        with self._locked():
            self._complete(checksum)

    def _blob(self, checksum: str) -> Path:
        return self._repository / "blobs" / checksum

    def _download_whole(self) -> None:
        hf_hub_download(self._source, self._name, revision=self._commit)

    def _complete(self, checksum: str) -> None:
        pieces, stated = weight_files.pieces_of(self.path), weight_files.stated(self.path)
        is_here = self.path.is_file() or self._blob(checksum).exists()
        if stated and len(pieces) > 1 and not is_here:  # for a header alone, the Hub's own client is quicker
            self._assemble(pieces, stated.size)
        self._place(checksum)

    def _assemble(self, pieces: dict[tuple[int, int], Path], size: int) -> None:
        for (start, stop), piece in pieces.items():
            if not self._extend(self._whole, 0, start):
                return
            if (reached := _size(self._whole)) < stop:
                with piece.open("rb") as held, self._whole.open("ab") as whole:
                    held.seek(reached - start)
                    shutil.copyfileobj(held, whole)
        self._extend(self._whole, 0, size)

    def _place(self, checksum: str) -> None:
        """Move the assembled file into the Hub cache if its hash is right, or else download it whole."""
        was_here = self.path.is_file()
        if self._whole.exists() and not was_here:
            if sha256(self._whole) == checksum:
                self._blob(checksum).parent.mkdir(exist_ok=True)
                self._whole.replace(self._blob(checksum))
            else:
                print(f"The pieces of {self._name} do not give its hash, so it is downloaded whole.")
                self._whole.unlink()
        if not was_here:
            self._download_whole()  # this only creates a link if the blob is already there
            if content_hash(self.path) != checksum:
                for path in (self.path.resolve(), self.path):
                    path.unlink(missing_ok=True)
                raise UserError(
                    f"{self._name} of {self._source} arrived with another SHA-256 than {checksum[:12]}, "
                    "which was stated for it. It was deleted. Try again, and check HF_ENDPOINT if it is set."
                )
        shutil.rmtree(self._folder, ignore_errors=True)
