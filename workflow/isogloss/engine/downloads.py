"""Says how much of a Hub model a job must wait for: its headers, its unembedding or its whole files."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from isogloss.model.checkpoint import ADAPTER_CONFIG
from isogloss.model.unembedding_tensors import inspected_tensors
from isogloss.storage.stand_ins import StandIn
from isogloss.storage.weight_files import drop_tensors, held_at, read_header
from isogloss.store import results
from isogloss.store.checkpoint import BASE, Checkpoint
from isogloss.store.job import Job, Maker
from isogloss.store.records import Record

HEADERS, UNEMBEDDING, WHOLE = DOWNLOADS = ("refetch_headers", "fetch_unembedding", "refetch_model")  # steps
MOST_HELD = 4  # the most temporary unembedding downloads on disk at once


def matrices_read(maker: Maker, job: Job) -> Iterator[Job]:
    """Yield the jobs that make the unembeddings which this job reads."""
    makers = (maker(path) for path in job.inputs.values() if path.endswith("/unembedding.safetensors"))
    return (each for each in makers if each and each.refetch)


def will_lack(download: Job, fetch: Job) -> bool:
    """Return whether `download` may be needed after `fetch`, which has not run and gets only the headers."""
    has_hub_base = ADAPTER_CONFIG in fetch.files and not any(role.startswith(BASE) for role in fetch.files)
    return download.step != HEADERS and (has_hub_base or not fetch.settings["local"])


def _has_tensors(download: Job, weights: Checkpoint) -> bool:
    names = inspected_tensors(Path(download.inputs["checkpoint"]))
    with suppress(ValueError):  # a damaged header
        stored = {n: each for path in weights.weight_paths() for n, each in (read_header(path) or {}).items()}
        return bool(names and all(name in stored and held_at(stored[name]) for name in names))
    return False


def lacks(download: Job, model: Checkpoint) -> bool:
    """Return whether the Hub cache lacks any of what this job downloads."""
    weights = model.weights
    if any(part.commit and not part.is_present() for part in model.parts() if part is not weights):
        return True
    if not weights.commit or weights.is_present():
        return False
    if download.step == WHOLE or not weights.is_described():
        return True
    return download.step == UNEMBEDDING and not _has_tensors(download, weights)


def lacks_matrix(job: Job, record: Record, model: Checkpoint) -> bool:
    """Return whether this result of `unembedding` is a pointer file to a matrix that the Hub cache lacks."""
    output = record["outputs"]["unembedding"]
    stored = (Path(study, results.FILES, output["sha256"]) for study in (".", *job.reuse))
    with suppress(PermissionError):
        if model.weights.commit and (found := next(filter(Path.exists, stored), None)):
            stand_in = StandIn.read(found)
            return bool(stand_in and not stand_in.find(model.weights.weight_paths()))
    return False


def without_lesser(maker: Maker, paths: Iterable[str]) -> list[str]:
    """Return these downloads, without the partial ones of any model that is also downloaded whole."""
    jobs = sorted(filter(None, map(maker, set(paths))), key=lambda job: job.first_output)
    whole = {job.inputs["checkpoint"] for job in jobs if job.step == WHOLE}
    return [job.first_output for job in jobs if job.step == WHOLE or job.inputs["checkpoint"] not in whole]


def is_dropped(job: Job) -> bool:
    """Return whether this is a download that a run deletes once it has been read."""
    return bool(job.options.get("drop"))


def _readers(maker: Maker, jobs: Iterable[Job]) -> dict[Job, list[Job]]:
    """Map each unembedding's download to those of `jobs` that read the unembedding."""
    found: dict[Job, list[Job]] = {}
    for job in jobs:
        for matrix in (job,) if job.step == "unembedding" else matrices_read(maker, job):
            if download := maker(str(matrix.refetch)):
                found.setdefault(download, []).append(job)
    return found


def turns(maker: Maker, due: Iterable[Job]) -> dict[Job, list[str]]:
    """Return the files that each temporary download waits for, so that few are on disk at once.

    These files are the outputs of the `due` jobs that read an earlier download.
    """
    readers = _readers(maker, due)
    dropped = list(filter(is_dropped, readers))
    pairs = zip(dropped, dropped[MOST_HELD:], strict=False)
    return {later: [job.first_output for job in readers[earlier]] for earlier, later in pairs}


def _weight_files(download: Job) -> set[Path]:
    with suppress(OSError):  # its model has yet to be fetched
        return set(Checkpoint.read(Path(download.inputs["checkpoint"])).weight_paths())
    return set()


def dropping(maker: Maker, due: Iterable[Job]) -> Callable[[Job], None]:
    """Return a callback for each finished job, which deletes temporary downloads that are no longer needed.

    A download is temporary if its rule has the option `drop`. It is deleted once all the `due` jobs that read
    its unembedding have finished.
    """
    left = {download: set(jobs) for download, jobs in _readers(maker, due).items()}

    def finish(job: Job) -> None:
        for download in [each for each, jobs in left.items() if job in jobs]:
            left[download].remove(job)
            if is_dropped(download) and not left[download]:
                # Files may be shared: two revisions can be one commit, or a checkpoint can also be listed
                # under `models`.
                others = (each for each, jobs in left.items() if jobs or not is_dropped(each))
                with suppress(OSError):  # failing to free space is harmless
                    for path in _weight_files(download).difference(*map(_weight_files, others)):
                        drop_tensors(path)

    return finish
