"""The threads, memory, time and place that a job asks for."""

from collections.abc import Callable
from typing import Any

from isogloss.plan.costs import Workload, megabytes, minutes
from isogloss.plan.jobs import job
from isogloss.provenance.records import read_record
from isogloss.study import Study

_LARGE_MODEL = 10**9  # parameters
_MANY_THREADS = 8
_PROMPT_TOKENS = 40


class Needs:
    def __init__(self, study: Study, on_cluster: bool) -> None:
        self._study = study
        self._on_cluster = on_cluster
        self._sizes: dict[str, dict[str, int]] = {}

    def _workload(self, wildcards: Any) -> Workload:
        """A model has no size until it is fetched. Snakemake asks again when a job is ready to start."""
        model, study = wildcards.get("model"), self._study
        if model and model not in self._sizes:
            record = read_record(job("fetch_model", model=model).outputs["checkpoint"])
            if record and "size" in record:
                self._sizes[model] = record["size"]
        asked = study.generation
        settings = 1 + len(asked.final_alphas) + len(asked.depths) * len(asked.residual_alphas)
        return Workload(
            **self._sizes.get(model, {}),
            bytes_per_parameter=4 if model and study.models[model].precision == "float32" else 2,
            languages=len(study.languages),
            contexts=study.contexts_per_language,
            steered=min(study.contexts_per_language, study.steering.contexts),
            alphas=len(study.steering.alphas),
            generated=4
            * asked.prompts
            * settings
            * (asked.new_tokens + _PROMPT_TOKENS),  # two folds, two ways
            shuffles=study.shuffles,
        )

    def is_large(self, wildcards: Any) -> bool:
        return self._workload(wildcards).parameters > _LARGE_MODEL

    def threads(self, wildcards: Any) -> int:
        """A small model's jobs are mostly imports, which run best side by side."""
        if not self.is_large(wildcards):
            return 1
        return self._study.slurm.threads if self._on_cluster else _MANY_THREADS

    # `attempt` rises when the command launches again after a job ran out of memory or time.

    def memory(self, step: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: attempt * megabytes(step, self._workload(wildcards))

    def runtime(self, step: str) -> Callable[[Any, int], int]:
        on_gpu = self._study.slurm.use_gpus
        return lambda wildcards, attempt: attempt * minutes(step, self._workload(wildcards), on_gpu)

    @property
    def gpus(self) -> int:
        """For a GPU rule. With `gres` set as well, SLURM would be asked for a GPU twice."""
        site = self._study.slurm
        return 0 if self._on_cluster and (site.gres or not site.use_gpus) else 1

    def group(self, kind: str) -> str | None:
        """None off a cluster: a local run ignores groups, but its dry run would take long to plan them."""
        return f"{kind}-{{model}}" if self._on_cluster else None

    def site(self, gpu: bool = False) -> dict[str, str | int]:
        """The resources that place a job on the cluster. None of them is part of a key."""
        if not self._on_cluster:
            return {}
        site = self._study.slurm
        wanted = {"slurm_account": site.account, "slurm_partition": site.cpu_partition, "qos": site.qos}
        if gpu and site.use_gpus:
            wanted |= {"gpu_model": site.gpu_type, "gres": site.gres, "qos": site.gpu_qos or site.qos}
            wanted["slurm_partition"] = site.gpu_partition
        return {"slot": 1} | {name: value for name, value in wanted.items() if value}
