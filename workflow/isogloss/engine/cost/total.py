"""Adds up the cost of the jobs that would run, and notes all that the sums leave out."""

from collections import Counter
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from isogloss import layout
from isogloss.data.public.sources import mirrored_shards
from isogloss.engine.cost.arithmetic import by_arithmetic, sentences_held
from isogloss.engine.cost.precedents import precedents
from isogloss.engine.dag import Jobs
from isogloss.engine.downloads import DOWNLOADS, WHOLE
from isogloss.engine.slurm.grouping import HEAVY_JOBS_A_SUBMISSION
from isogloss.engine.staleness import Plan
from isogloss.errors import UserError
from isogloss.model.survey import Survey, survey
from isogloss.model.token_ids import TokenIds
from isogloss.store.job import Job
from isogloss.store.lineage import WIKIPEDIA_STEPS
from isogloss.study.config import Study
from isogloss.study.costs import Workload, workload

_NO_MODEL = Survey({}, False, {})


@dataclass
class Sum:
    total: float = 0
    recorded: float = 0  # the part of it that comes from the study's own records

    def add(self, amount: float, is_recorded: bool) -> None:
        self.total += amount
        self.recorded += amount * is_recorded


@dataclass
class Total:
    downloads: dict[Path, int] = field(default_factory=dict)  # bytes, by where each file would be kept
    disk_bytes: Sum = field(default_factory=Sum)
    memory_bytes: Sum = field(default_factory=Sum)  # of the largest job
    core_seconds: Sum = field(default_factory=Sum)
    gpu_seconds: Sum = field(default_factory=Sum)  # multiplied by each job's number of GPUs
    counted: list[Job] = field(default_factory=list)
    uncounted_models: dict[str, str] = field(default_factory=dict)  # with the reason for each
    uncounted_downloads: dict[str, str] = field(default_factory=dict)


def _fetch_of(plan: Plan, job: Job) -> Job | None:
    checkpoint = f"{layout.CACHE}/models/{job.wildcards.get('model')}/checkpoint.json"
    return plan.maker(layout.in_variant(job.variant, checkpoint)) if "model" in job.wildcards else None


def _surveyed(asked: dict[Job, bool]) -> dict[Job, Survey | str]:
    """Return the size of each fetch job's model, or why it is unknown.

    `asked` maps each job to whether the Hub may be contacted for it.
    """

    def attempt(arguments: tuple[Any, ...]) -> Survey | str:
        try:
            return survey(*arguments)
        except UserError as error:
            return str(error)

    wanted = {job: (*map(job.settings.get, ("source", "revision", "local")), asked[job]) for job in asked}
    distinct = list(set(wanted.values()))
    with ThreadPoolExecutor(8) as pool:  # in parallel, so an unreachable Hub costs one timeout
        found = dict(zip(distinct, pool.map(attempt, distinct), strict=True))
    return {job: found[arguments] for job, arguments in wanted.items()}


def _count_models(total: Total, plan: Plan, due: Collection[Job], asks_hub: bool) -> dict[Job | None, Survey]:
    """Add the downloads of the models and the encoder. Return the models of known size, by fetch job."""
    fetching = {_fetch_of(plan, job) for job in due if job.step in ("fetch_model", *DOWNLOADS)}
    whole = {_fetch_of(plan, job) for job in due if job.step == WHOLE}
    fetches = filter(None, {_fetch_of(plan, job) for job in due})
    known: dict[Job | None, Survey] = {None: _NO_MODEL}
    for job, found in _surveyed({job: asks_hub and job in fetching for job in fetches}).items():
        name = job.wildcards["model"] + (f" in the variant {job.variant}" if job.variant else "")
        if isinstance(found, Survey):
            known[job] = found
            if job in fetching:
                lacking = found.downloads if job in whole else found.without_layers()
                total.downloads |= {path: max(n, total.downloads.get(path, 0)) for path, n in lacking.items()}
        elif size := (plan.status(job).record or {}).get("size"):  # its files have left the cache
            ids = Path(job.first_output).with_name("vocabulary.json")
            known[job] = Survey(size, ids.is_file() and TokenIds.read(ids).mask is not None, {})
            total.uncounted_downloads |= {name: found} if job in fetching else {}
        else:
            total.uncounted_models[name] = found
    encoders = (job for job in due if job.step == "fetch_encoder" and job.settings["source"])
    used = (job for job in encoders if (model := known.get(_fetch_of(plan, job))) and not model.is_masked)
    for found in _surveyed(dict.fromkeys(used, asks_hub)).values():
        if isinstance(found, Survey):
            total.downloads |= found.downloads
        else:
            total.uncounted_downloads["the sentence encoder"] = found
    return known


def _count_data(total: Total, due: Collection[Job]) -> None:
    """Add the public data files that the study lacks. A file from a mirror takes disk but no download."""
    copied = {}
    for job in due:
        mirror = job.options.get("mirror")
        for pin in filter(None, map(job.settings.get, ("pin", "english_pin"))):
            if not (path := layout.DOWNLOADS / pin["source"] / pin["file"]).exists():
                copied[path] = pin["bytes"]
                total.downloads |= {} if mirror else {path: pin["bytes"]}
        if job.step in WIKIPEDIA_STEPS and mirrored_shards(job.settings["edition"], mirror) is None:
            total.uncounted_downloads["Wikipedia"] = "how much a sample reads is not known beforehand."
    total.disk_bytes.add(sum(copied.values()), is_recorded=False)


def total_cost(jobs: Jobs, plan: Plan, due: Collection[Job], has_gpus: bool, asks_hub: bool = True) -> Total:
    """Return the total cost of the `due` jobs, with the heavy ones on GPUs if `has_gpus`."""
    total = Total()
    models = _count_models(total, plan, due, asks_hub)
    _count_data(total, due)
    total.counted = [job for job in due if _fetch_of(plan, job) in models]
    on_gpu = {job: job.gpu and has_gpus for job in total.counted}
    recorded = precedents(plan, on_gpu)

    @cache
    def sizes(
        variant: str | None, fetch: Job | None, language: str | None, gpu: bool
    ) -> tuple[Study, Workload]:
        study = jobs.study.varied[variant] if variant else jobs.study
        contexts = max(sentences_held(study, code) for code in ([language] if language else study.codes))
        load = workload(study, fetch.wildcards["model"] if fetch else None, models[fetch].size, gpu)
        return study, replace(load, contexts=contexts, steered=min(contexts, load.steered))

    earlier: Counter[tuple[Job | None, str]] = Counter()
    for job in total.counted:
        fetch, is_recorded = _fetch_of(plan, job), job in recorded
        language = job.wildcards.get("language") if job.loads_weights else None
        study, load = sizes(job.variant, fetch, language, on_gpu[job])
        is_warm = job.gpu and earlier[fetch, job.step] % HEAVY_JOBS_A_SUBMISSION > 0
        earlier[fetch, job.step] += 1
        expected = recorded.get(job) or by_arithmetic(job, study, load, models[fetch].is_masked, is_warm)
        cards = job.options.get("gpus", 1) if on_gpu[job] and job.loads_weights else 1
        (total.gpu_seconds if on_gpu[job] else total.core_seconds).add(cards * expected.seconds, is_recorded)
        total.disk_bytes.add(expected.disk_bytes, is_recorded)
        if (peak := 1e6 * expected.megabytes) > total.memory_bytes.total:
            total.memory_bytes = Sum(peak, peak * is_recorded)
    return total
