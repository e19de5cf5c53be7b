"""Estimates a job's time, disk and memory from the study's records of similar jobs."""

from collections.abc import Iterable, Mapping
from functools import cache
from statistics import fmean
from typing import Any

from isogloss.data.public.sources import FILE
from isogloss.engine.cost.arithmetic import Expected, token_cost
from isogloss.engine.staleness import Plan
from isogloss.store import results
from isogloss.store.job import Job
from isogloss.store.records import Record, kept_outputs

_Scale = frozenset[tuple[str, str, str]]  # (step, setting, size) for each setting that affects the cost
_COSTLY_CHOICES = ("precision", "words", "source")
_FREE_NUMBERS = ("seed", "min_pairs")
_MEASURED = {"seconds", "device", "threads", "peak_memory_mb"}
_RECORD_BYTES = 10_000


def _own_scale(step: str, settings: Mapping[str, Any], key: str | None, file_hash: str | None) -> _Scale:
    """Return the job's settings that affect its own cost or that of later jobs."""
    if step == "fetch_model":
        return frozenset({(step, "key", str(key))})
    if step == "contexts" and settings.get("source") == FILE:  # a file may hold fewer than are asked for
        settings = {**settings, "source": file_hash}
    return frozenset(
        (step, name, str(len(value) if isinstance(value, list | tuple) else value))
        for name, value in settings.items()
        if name in _COSTLY_CHOICES or (isinstance(value, int | list | tuple) and name not in _FREE_NUMBERS)
    )


def _measured(record: Record) -> Expected | None:
    """Return what a recorded job took, or None if the record does not say or the store lacks its files."""
    held = {each["path"]: results.FILES / each["sha256"] for each in kept_outputs(record)}
    if not (record.keys() >= _MEASURED and all(file.is_file() for file in held.values())):
        return None
    sizes = ((path, file.stat().st_size) for path, file in held.items())
    disk = sum(_RECORD_BYTES + size * (1 if results.is_linked(path, size) else 2) for path, size in sizes)
    cores = (record["threads"] or 1) if record["device"] == "cpu" else 1
    return Expected(record["seconds"] * cores, disk, record["peak_memory_mb"] * 2**20 / 1e6)


def _kinds(step: str, wildcards: dict[str, str], inputs: int, gpu: bool, scale: _Scale) -> list[object]:
    """Return two lookup keys: one for this exact job, and one for the same job in any language."""
    kind = step, inputs, token_cost(wildcards), gpu, scale
    return [(kind, frozenset(wildcards.items())), kind]


def _typical(measured: Iterable[Expected]) -> Expected:
    seconds, disk, memory = zip(*measured, strict=True)
    return Expected(fmean(seconds), fmean(disk), max(memory))


def precedents(plan: Plan, on_gpu: Mapping[Job, bool]) -> dict[Job, Expected]:
    """Return the mean time, mean disk use and peak memory of similar past jobs, for each job that has any.

    Similar jobs ran the same step on the same model and kind of device, with the same size settings. The
    settings of all upstream jobs count too: the number of contexts, for example, is a setting of the job that
    samples them, and not of the job that reads them.
    """
    records = {each["checksum"]: each for each in results.every_record()}

    @cache
    def of_job(job: Job) -> _Scale:
        file_hash = plan.hash(job.files["file"]) if "file" in job.files else None
        earlier = map(of_job, filter(None, map(plan.maker, job.inputs.values())))
        return _own_scale(job.step, job.settings, plan.status(job).key, file_hash).union(*earlier)

    @cache
    def of_record(checksum: str) -> _Scale:
        if (record := records.get(checksum)) is None:
            return frozenset({("", "unknown", checksum)})
        file_hash = record["inputs"].get("file", {}).get("sha256")
        earlier = (of_record(each["record"]) for each in record["inputs"].values() if "record" in each)
        return _own_scale(record["step"], record["settings"], record["key"], file_hash).union(*earlier)

    # Download times do not predict each other.
    steps = {job.step for job in on_gpu if "fetch" not in job.step}
    alike: dict[object, list[Expected]] = {}
    for checksum, record in records.items():
        if (step := record["step"]) in steps and (measured := _measured(record)):
            inputs, gpu = (
                sum("record" in each for each in record["inputs"].values()),
                record["device"] != "cpu",
            )
            for kind in _kinds(step, record["wildcards"], inputs, gpu, of_record(checksum)):
                alike.setdefault(kind, []).append(measured)
    typical = {kind: _typical(each) for kind, each in alike.items()}
    found = {}
    for job, gpu in on_gpu.items():
        kinds = _kinds(job.step, job.wildcards, len(job.inputs), gpu, of_job(job))
        if expected := next(filter(None, map(typical.get, kinds)), None):
            found[job] = expected
    return found
