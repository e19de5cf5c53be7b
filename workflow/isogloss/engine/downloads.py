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


def matrices_read(maker: Maker, job: Job) -> Iterator[Job]:
    """Yield the jobs that make the unembeddings which this job reads."""
    makers = (maker(path) for path in job.inputs.values() if path.endswith("/unembedding.safetensors"))
    return (each for each in makers if each and each.refetch)


def will_lack(download: Job, fetch: Job) -> bool:
    """Return whether the download may be needed after `fetch`, which has yet to run and takes the headers."""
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
    """Return whether this result of `unembedding` is a stand-in for a matrix that the Hub cache lacks."""
    output = record["outputs"]["unembedding"]
    stored = (Path(study, results.FILES, output["sha256"]) for study in (".", *job.reuse))
    with suppress(PermissionError):
        if model.weights.commit and (found := next(filter(Path.exists, stored), None)):
            stand_in = StandIn.read(found)
            return bool(stand_in and not stand_in.find(model.weights.weight_paths()))
    return False


def without_lesser(maker: Maker, paths: Iterable[str]) -> list[str]:
    """Return the outputs of these downloads, less those of a model that is downloaded whole."""
    jobs = sorted(filter(None, map(maker, set(paths))), key=lambda job: job.first_output)
    whole = {job.inputs["checkpoint"] for job in jobs if job.step == WHOLE}
    return [job.first_output for job in jobs if job.step == WHOLE or job.inputs["checkpoint"] not in whole]


def dropping(maker: Maker, due: Iterable[Job]) -> Callable[[Job], None]:
    """Return a function to call with each job that finishes. Once all of the `due` jobs that read a model's
    unembedding have, it deletes that download, if the rule has the option `drop`.
    """
    readers: dict[tuple[str, str | None], set[Job]] = {}
    dropped: dict[tuple[str, str | None], str] = {}
    for job in due:
        for matrix in (job,) if job.step == "unembedding" else matrices_read(maker, job):
            download, fetch = maker(str(matrix.refetch)), maker(matrix.inputs["checkpoint"])
            if download and fetch:  # variants share a model's download
                readers.setdefault(key := (fetch.settings["source"], fetch.settings["revision"]), set()).add(
                    job
                )
                dropped |= {key: fetch.first_output} if download.options.get("drop") else {}

    def finish(job: Job) -> None:
        for key in [key for key in dropped if job in readers[key]]:
            readers[key].remove(job)
            if not readers[key]:
                with suppress(OSError):  # it only frees space
                    for path in Checkpoint.read(Path(dropped[key])).weight_paths():
                        drop_tensors(path)

    return finish
