"""The object that rule files use as `needs`: the threads, memory, time and partition that a job requests."""

import os
from collections.abc import Callable
from typing import Any

from isogloss import layout
from isogloss.engine.launch import FOR_CLUSTER
from isogloss.engine.slurm.limits import Limits, limits_of
from isogloss.engine.slurm.placement import cpus_for, placement
from isogloss.errors import UserError
from isogloss.model.cards import LARGE_MODEL
from isogloss.names import slug
from isogloss.store.records import read_record
from isogloss.study.config import Study
from isogloss.study.costs import LOADING_WEIGHTS, Cost, Workload, small, workload
from isogloss.study.site import slurm_settings
from isogloss.study.slurm import Slurm

DEVICE_FLAG = "ISOGLOSS_DEVICE"  # carries --device to Snakemake, and on to its jobs on a cluster
SUBMIT_HOST = "submit_host"  # the resource that marks a rule whose jobs are never submitted
_MANY_THREADS = 8
_RESTORING = Cost(seconds=120)

Estimate = Callable[[Workload], Cost]


def asked_device(study: Study) -> str:
    device = os.environ.get(DEVICE_FLAG) or study.device
    if device not in ("auto", "cpu", "cuda"):
        raise UserError(f"{DEVICE_FLAG} is `{device}`. Set it to auto, cpu or cuda.")
    return device


def site_of(study: Study, with_site_file: bool = True) -> Slurm:
    """Return the study's SLURM settings, with `use_gpus` overruled if a device was asked for."""
    site, device = slurm_settings(study) if with_site_file else study.slurm, asked_device(study)
    return site if device == "auto" else site.model_copy(update={"use_gpus": device == "cuda"})


class Needs:
    def __init__(
        self,
        study: Study,
        variant: str | None,
        on_cluster: bool,
        needs_gpu: Callable[[str, Any], bool],
        is_submitted: bool,
    ) -> None:
        self._study, self._on_cluster, self._needs_gpu = study, on_cluster, needs_gpu
        self._variant, self._device = variant, asked_device(study)
        self.site = site_of(study, on_cluster or FOR_CLUSTER in os.environ)
        self._is_submitted = is_submitted  # true for the Snakemake inside a SLURM job
        self._sizes: dict[str, dict[str, int]] = {}

    def _checkpoint(self, model: str) -> str:
        return layout.in_variant(self._variant, f"results/cache/models/{model}/checkpoint.json")

    def _workload(self, wildcards: Any) -> Workload:
        """Return the sizes that a job's cost depends on. The model's are zero until it has been fetched.

        Snakemake asks again when a job is ready to start.
        """
        model, study = wildcards.get("model"), self._study
        if model and model not in self._sizes:
            record = read_record(self._checkpoint(model))
            if record and "size" in record:
                self._sizes[model] = record["size"]
        return workload(study, model, self._sizes.get(model, {}), self.site.use_gpus)

    def _is_large(self, wildcards: Any) -> bool:
        return self._workload(wildcards).parameters > LARGE_MODEL

    def threads(self, wildcards: Any) -> int:
        """Return a job's threads. A small model's jobs are mostly imports, which run best side by side."""
        if not self._is_large(wildcards):
            return 1
        return self.site.threads if self._on_cluster else _MANY_THREADS

    def group(self, kind: str, apart: str | None = None) -> str | None:
        """Return the `group:` in which a model's jobs of this kind are submitted together.

        It is None outside a cluster, where planning groups would only take time, and inside a submission,
        where a group would stop its members from running in place. A rule that loads weights also gives
        `apart`, the name of a separate group that is used if any model needs several GPUs.
        """
        if not self._on_cluster or self._is_submitted:
            return None
        if apart and self.site.use_gpus and any(model.gpus > 1 for model in self._study.all_models.values()):
            # A group has one `gres`, and a variant may have other `gpus` than its study.
            kind = f"{apart}-{slug(self._variant)}" if self._variant and self.site.gres else apart
        return f"{kind}-{{model}}"

    def limits(self, gpu: bool) -> Limits:
        """Return what the partition of a job with or without a GPU allows."""
        place = placement(self.site, gpu)
        return limits_of(self.site, place.get("slurm_partition"), place.get("qos"))

    def _size(self, estimate: Estimate, gpu: bool | None = None) -> dict[str, Any]:
        """Return a job's memory and time. `gpu` chooses the partition, and is None for the submit host.

        `attempt` rises after a job has run out of either, and multiplies both, up to the partition's limits.
        """
        is_queued = self._on_cluster and gpu is not None

        def resource(unit: str) -> Callable[..., int]:
            def amount(wildcards: Any, attempt: int, rulename: str | None = None) -> int:
                if is_queued and gpu and rulename and not self._needs_gpu(rulename, wildcards):
                    return int(getattr(_RESTORING, unit))
                needed = getattr(estimate(self._workload(wildcards)), unit)
                most = getattr(self.limits(bool(gpu)) if is_queued else Limits(), unit).most
                return int(max(needed, min(attempt * needed, most)))

            vars(amount).update(estimate=f"{estimate.__module__}:{estimate.__name__}")
            return amount

        if self._is_submitted:  # SLURM has granted what the submission asked for
            return {}
        return {"mem_mb": resource("megabytes")} | ({"runtime": resource("minutes")} if is_queued else {})

    def _with_cpus(self, resources: dict[str, Any]) -> dict[str, Any]:
        """Add enough CPUs for the job's memory, at a site that allots memory per CPU."""
        if not (self._on_cluster and self.site.memory_per_cpu) or self._is_submitted:
            return resources
        for_cards = resources.get("cpus_per_task", lambda *_: None)

        def cpus(wildcards: Any, attempt: int, rulename: str, threads: int) -> int:
            megabytes = resources["mem_mb"](wildcards, attempt, rulename)
            return for_cards(wildcards, rulename) or cpus_for(self.site, megabytes, threads)

        return resources | {"cpus_per_task": cpus}

    def local(self, estimate: Estimate = small) -> dict[str, Any]:
        """Return the `resources:` of a job on the submit host, which has the network."""
        return self._size(estimate) | {SUBMIT_HOST: 1}

    def cpu(self, estimate: Estimate = small) -> dict[str, Any]:
        """Return the `resources:` of a job on a CPU node."""
        site = {"slot": 1, **placement(self.site, gpu=False)} if self._on_cluster else {}
        return self._with_cpus(self._size(estimate, gpu=False) | site)

    def gpu(self, estimate: Estimate) -> dict[str, Any]:
        """Return the `resources:` of a heavy job. On a cluster, one that only restores gets no GPU."""

        def cards(wildcards: Any) -> int:
            return self._study.all_models[wildcards.model].gpus if estimate in LOADING_WEIGHTS else 1

        if not self._on_cluster:
            return self._size(estimate) | {"gpu": 0 if self._device == "cpu" else cards}

        def resource(name: str) -> Callable[[Any, str], Any]:
            return lambda wildcards, rulename: placement(
                self.site, self._needs_gpu(rulename, wildcards), cards(wildcards)
            ).get(name)

        names = ("gpu", *placement(self.site, gpu=False), *placement(self.site, gpu=True, cards=2))
        placed = {name: resource(name) for name in names}
        return self._with_cpus(self._size(estimate, gpu=True) | {"slot": 1} | placed)

    def device(self, wildcards: Any) -> dict[str, Any]:
        """Return the `options` of a heavy job, from which `model.device` chooses its cards."""
        return {
            "device": self._device,
            "on_cluster": self._on_cluster,
            "given_gpu": self._on_cluster and self.site.use_gpus,
            "model": wildcards.model,
            "gpus": self._study.all_models[wildcards.model].gpus,
            "checkpoint": self._checkpoint(wildcards.model),  # whose record has the model's size
        }
