"""Needs the config and the network. Makes each model's pinned checkpoint and its tokenizer, on the submit host."""


rule fetch_model:
    """A model's files, at a commit that the study keeps."""
    input:
        due=keys.due(),
    output:
        checkpoint="results/cache/models/{model}/checkpoint.json",
    params:
        step="fetch_model",
        version=1,
        code="isogloss.model.steps.fetch_model",
        source=lambda w: str(local_folder(study.models[w.model]) or study.models[w.model].source),
        revision=lambda w: study.models[w.model].revision,
        local=lambda w: local_folder(study.models[w.model]) is not None,
        files=lambda w: model_sources.model_files(study, w.model),
        job=keys.job,
    log: "results/logs/fetch_model/{model}.log"
    benchmark: "results/benchmarks/fetch_model/{model}.tsv"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule refetch_model:
    """The same files again, where the study has moved away from its Hub cache."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        due=keys.due(),
    output:
        refetched="results/cache/models/{model}/refetched.json",
    params:
        step="refetch_model",
        version=1,
        code="isogloss.model.steps.refetch_model",
        kept=False,
        job=keys.job,
    log: "results/logs/refetch_model/{model}.log"
    benchmark: "results/benchmarks/refetch_model/{model}.tsv"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule vocabulary:
    """The tokenizer, and which of its tokens are ordinary."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        due=keys.due(refetch="results/cache/models/{model}/refetched.json"),
    output:
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
    params:
        step="vocabulary",
        version=1,
        code="isogloss.model.steps.vocabulary",
        job=keys.job,
    log: "results/logs/vocabulary/{model}.log"
    benchmark: "results/benchmarks/vocabulary/{model}.tsv"
    conda: "../../envs/torch.yaml"
    localrule: True
    resources: **needs.local(costs.vocabulary)
    shell: keys.RUN
