"""Needs the config and the network. Pins and inspects each model, and exports its tokenizer, on the submit host."""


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
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule vocabulary:
    """The tokenizer and which of its tokens are ordinary, once it and the unembedding have been inspected."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        due=keys.due(refetch="results/cache/models/{model}/refetched.json"),
    output:
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
    params:
        step="vocabulary",
        version=2,
        code="isogloss.model.steps.vocabulary",
        job=keys.job,
    log: "results/logs/vocabulary/{model}.log"
    conda: "../../envs/torch.yaml"
    localrule: True
    resources: **needs.local(costs.vocabulary)
    shell: keys.RUN


rule clearance:
    """Refuses a model whose forward pass would be wrong, before any job asks for a GPU."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        due=keys.due(refetch="results/cache/models/{model}/refetched.json"),
    output:
        clearance="results/cache/models/{model}/clearance.json",
    params:
        step="clearance",
        version=1,
        code="isogloss.model.steps.clearance",
        job=keys.job,
    log: "results/logs/clearance/{model}.log"
    conda: "../../envs/torch.yaml"
    localrule: True
    resources: **needs.local(costs.vocabulary)
    shell: keys.RUN
