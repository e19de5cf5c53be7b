"""The threads, memory, time and place that a job asks for."""

from collections.abc import Callable
from typing import Any

from isogloss import layout
from isogloss.provenance.records import read_record
from isogloss.study.config import Slurm, Study
from isogloss.study.costs import Cost, Workload, small

_LARGE_MODEL = 10**9  # parameters
_MANY_THREADS = 8
_PROMPT_TOKENS = 40

Estimate = Callable[[Workload], Cost]


def placement(site: Slurm, gpu: bool) -> dict[str, str | int]:
    """The resources that place a job on the cluster. None of them is part of a key."""
    wanted: dict[str, Any] = {
        "slurm_account": site.account,
        "slurm_partition": site.cpu_partition,
        "qos": site.qos,
    }
    if gpu and site.use_gpus:
        wanted |= {"slurm_partition": site.gpu_partition, "qos": site.gpu_qos or site.qos}
        # With `gpu` beside `gres`, SLURM would be asked for a GPU twice.
        wanted |= {"gres": site.gres} if site.gres else {"gpu": 1, "gpu_model": site.gpu_type}
    return {name: value for name, value in wanted.items() if value}


def is_on_cluster(workflow: Any) -> bool:
    if workflow.remote_exec:
        # Snakemake does not hand the profile's limit on to a submitted job, whose members would then
        # ask for a GPU each.
        workflow.register_resource("slot", 1)
    return "slot" in workflow.global_resources  # from the SLURM profile


class Needs:
    def __init__(
        self, study: Study, variant: str | None, on_cluster: bool, needs_gpu: Callable[[str, Any], bool]
    ) -> None:
        self._study, self._on_cluster, self._needs_gpu = study, on_cluster, needs_gpu
        self._variant = variant
        self._sizes: dict[str, dict[str, int]] = {}

    def _workload(self, wildcards: Any) -> Workload:
        """A model has no size until it is fetched. Snakemake asks again when a job is ready to start."""
        model, study = wildcards.get("model"), self._study
        if model and model not in self._sizes:
            record = read_record(
                layout.in_variant(self._variant, f"results/cache/models/{model}/checkpoint.json")
            )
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
            on_gpu=study.slurm.use_gpus,
        )

    def _is_large(self, wildcards: Any) -> bool:
        return self._workload(wildcards).parameters > _LARGE_MODEL

    def threads(self, wildcards: Any) -> int:
        """A small model's jobs are mostly imports, which run best side by side."""
        if not self._is_large(wildcards):
            return 1
        return self._study.slurm.threads if self._on_cluster else _MANY_THREADS

    def group(self, kind: str) -> str | None:
        """None off a cluster: a local run ignores groups, but its dry run would take long to plan them."""
        return f"{kind}-{{model}}" if self._on_cluster else None

    def local(self, estimate: Estimate = small) -> dict[str, Any]:
        """The resources of a job on the submit host. `attempt` rises after one ran out of memory or time."""
        memory = {
            "mem_mb": lambda wildcards, attempt: attempt * estimate(self._workload(wildcards)).megabytes
        }
        time = {"runtime": lambda wildcards, attempt: attempt * estimate(self._workload(wildcards)).minutes}
        return memory | time if self._on_cluster else memory

    def cpu(self, estimate: Estimate = small) -> dict[str, Any]:
        site = {"slot": 1, **placement(self._study.slurm, gpu=False)} if self._on_cluster else {}
        return self.local(estimate) | site

    def gpu(self, estimate: Estimate) -> dict[str, Any]:
        """On a cluster, jobs that only restore their results are placed like any other on the CPU."""
        if not self._on_cluster:
            return self.local(estimate) | {"gpu": 1}
        sites = {gpu: placement(self._study.slurm, gpu) for gpu in (False, True)}

        def resource(name: str) -> Callable[[Any, str], Any]:
            return lambda wildcards, rulename: sites[self._needs_gpu(rulename, wildcards)].get(name)

        return self.cpu(estimate) | {name: resource(name) for name in ("gpu", *sites[False], *sites[True])}

    def device(self, wildcards: Any) -> dict[str, bool]:
        """The `options` of a GPU rule."""
        if not (self._on_cluster and self._study.slurm.use_gpus):
            return {}
        return {"given_gpu": True, "slow_on_cpu": self._is_large(wildcards)}
