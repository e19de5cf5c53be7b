"""Stops a job whose files change while it runs, so that no result is stored under the wrong key."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isogloss.engine.caches import UNSEEN_MODEL
from isogloss.engine.code_digest import digest_now
from isogloss.errors import UserError
from isogloss.storage.stand_ins import StandIn, locate_matrix, weights_beside
from isogloss.storage.weight_files import SUFFIX
from isogloss.store import snapshots
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.hashes import content_hash
from isogloss.store.job import Job
from isogloss.store.records import Record


def changed(path: Path | str) -> UserError:
    return UserError(f"{path} changed during the run. Run the study again.")


def require_as_launched(job: Job, snapshot: str | None) -> None:
    """Refuse to start if one of the user's files has changed since the launch's snapshot."""
    launched = snapshots.read(snapshot)
    for name, checksum in launched.files.items() if launched else ():
        if (path := Path(name).expanduser()) in job.file_paths.values() and content_hash(path) != checksum:
            raise changed(path)


def _model_files(job: Job, upstream: Iterable[Record]) -> Iterator[tuple[str, str, UserError]]:
    for record in (record for record in upstream if "checkpoint" in record["outputs"]):
        for model in (part for each in record["models"].values() for part in Checkpoint.of(each).parts()):
            for name, checksum in model.files.items():
                path = model.folder() / name
                if model.commit and path.suffix == SUFFIX and not (job.loads_weights or path.is_file()):
                    continue  # the job reads at most single tensors of this file
                damaged = UserError(f"{path} is not what was fetched. Delete it, and run the study again.")
                yield str(path), checksum, damaged if model.commit else changed(path)


def _last_written(path: str) -> int | None:
    return os.stat(path).st_ctime_ns if os.path.exists(path) else None


def _matrix_file(path: str) -> str | None:
    """Return the weight file behind a pointer file, or None for a Hub model. Raise if there is none."""
    is_on_hub = weights_beside(Path(path))[1]
    try:
        place = locate_matrix(Path(path))
    except UserError as error:
        if "SLURM_JOB_ID" in os.environ and is_on_hub:
            raise UserError(f"{UNSEEN_MODEL}. {error}") from None
        raise
    return None if is_on_hub else str(place.file)  # a full download may replace a Hub model's partial one


@contextmanager
def watching(job: Job, code: str, inputs: Mapping[str, Any], upstream: Iterable[Record]) -> Iterator[None]:
    """Raise an error if the job's inputs, model files or code differ at the start or the end of the block.

    `code` is the digest that the job's record will have.
    """
    own = [(path, inputs[role]["sha256"], changed(path)) for role, path in job.files.items()]
    own += _model_files(job, upstream) if job.kept else ()  # a download job (not kept) restores these files
    made = [(path, inputs[role]["sha256"], changed(path)) for role, path in job.inputs.items()]
    # Change times reveal a file that was edited and then restored. They are not used for results, whose
    # change time moves whenever they are hard-linked.
    times = {path: _last_written(path) for path, _, _ in own}
    stand_ins = [path for path in job.inputs.values() if path.endswith(SUFFIX) and StandIn.read(Path(path))]

    def check() -> dict[str, int | None]:
        """Check the hashes, and return the change times of the weight files behind pointer files."""
        if digest_now(job.code) != code:
            raise changed(f"The code of {job.step}")
        for path, checksum, error in own + made:
            if content_hash(path) != checksum:
                raise error
            if path in times and times[path] != _last_written(path):
                raise changed(path)
        return {file: _last_written(file) for file in map(_matrix_file, stand_ins) if file}

    matrices = check()
    try:
        yield
    finally:  # a half-written file may also be why the step failed
        for file, written in check().items():
            if matrices.get(file) != written:
                raise changed(file)
