"""Needs directions, states and base logits. Makes what each push does to the next token."""


rule sweep:
    """One concept's intervention, over all strengths."""
    input:
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        whitening="results/cache/models/{model}/whitening.safetensors",
        direction="results/cache/models/{model}/concepts/{concept}/direction.safetensors",
        pairs="results/cache/models/{model}/concepts/{concept}/pairs.tsv",
        differences="results/cache/models/{model}/concepts/{concept}/differences.safetensors",
        states=lambda w: language_files(w.model, study.languages_of(w.concept), "states.safetensors"),
        logits=lambda w: language_files(w.model, study.languages_of(w.concept), "logits.safetensors"),
        due=keys.due(),
    output:
        steering="results/cache/models/{model}/concepts/{concept}/steering.tsv",
        top_tokens="results/cache/models/{model}/concepts/{concept}/top_tokens.tsv",
        normalisers="results/cache/models/{model}/concepts/{concept}/normalisers.safetensors",
    params:
        step="sweep",
        version=1,
        code="isogloss.analyses.steering.sweep",
        concept="{concept}",
        written_in=lambda w: study.written_in(w.concept),
        alphas=sorted(set(study.steering.alphas)),
        ranked_contexts=study.steering.ranked_contexts,
        top_k=study.steering.top_k,
        options=needs.device,
        job=keys.job,
    log: "results/logs/sweep/{model}/{concept}.log"
    conda: "../../envs/torch.yaml"
    group: needs.group("sweeps")
    threads: needs.threads
    resources: **needs.gpu(costs.sweep)
    shell: keys.RUN


rule steering_tables:
    """All sweeps."""
    input:
        steering=expand(
            "results/cache/models/{{model}}/concepts/{concept}/steering.tsv", concept=study.concepts
        ),
        top_tokens=expand(
            "results/cache/models/{{model}}/concepts/{concept}/top_tokens.tsv", concept=study.concepts
        ),
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        due=keys.due(),
    output:
        steering="results/models/{model}/tables/steering.tsv",
        top_tokens="results/models/{model}/tables/top_tokens.tsv",
    params:
        step="steering_tables",
        version=1,
        code="isogloss.analyses.steering.tables",
        job=keys.job,
    log: "results/logs/steering_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule steering_figure:
    """Log-odds, ranks and KL by strength."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        steering="results/models/{model}/tables/steering.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/steering", "steering", "steering_figure"),
    params:
        step="steering_figure",
        version=4,
        code="isogloss.analyses.steering.steering_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/steering_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule steering:
    """What does a push along a direction do to the next token?"""
    input:
        tables=model_tables(study, "steering", "top_tokens"),
        figures=model_figures(study, "steering"),
        headlines=model_tables(study, "steering"),
