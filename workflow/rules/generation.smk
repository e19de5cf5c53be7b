"""Needs the model, directions and states by layer. Makes text under each push, and its scores."""


rule generation_texts:
    """One contrast's continuations, by each method."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        whitening="results/cache/models/{model}/whitening.safetensors",
        direction="results/cache/models/{model}/concepts/{contrast}/direction.safetensors",
        pairs="results/cache/models/{model}/concepts/{contrast}/pairs.tsv",
        differences="results/cache/models/{model}/concepts/{contrast}/differences.safetensors",
        layers=lambda w: [
            f"results/cache/models/{w.model}/languages/{code}/layers.safetensors"
            for code in ends(w.contrast)
        ],
        contexts=lambda w: [
            f"results/cache/languages/{code}/contexts.tsv"
            for code in study.generated.get(w.contrast, [])
        ],
        due=keys.due(refetch="results/cache/models/{model}/refetched.json"),
    output:
        texts="results/cache/models/{model}/generation/{contrast}/texts.tsv",
    params:
        step="generation",
        version=1,
        code="isogloss.analyses.generation.texts",
        contrast="{contrast}",
        sources=lambda w: study.generated.get(w.contrast, []),
        prompts=study.generation.prompts,
        new_tokens=study.generation.new_tokens,
        final_alphas=sorted(set(map(float, study.generation.final_alphas))),
        residual_alphas=sorted(set(map(float, study.generation.residual_alphas))),
        depths=sorted(set(map(float, study.generation.depths))),
        precision=lambda w: study.models[w.model].precision,
        options=needs.device,
        job=keys.job,
    log: "results/logs/generation/{model}/{contrast}.log"
    benchmark: "results/benchmarks/generation/{model}/{contrast}.tsv"
    conda: "../../envs/torch.yaml"
    group: needs.group("sweeps", apart="texts")
    threads: needs.threads
    resources: **needs.gpu(costs.generation)
    shell: keys.RUN


rule generation_tables:
    """The language of each generated text."""
    input:
        texts=expand(
            "results/cache/models/{{model}}/generation/{contrast}/texts.tsv", contrast=list(study.generated)
        ),
        due=keys.due(),
    output:
        generation="results/models/{model}/tables/generation.tsv",
        generated_texts="results/models/{model}/tables/generated_texts.tsv",
    params:
        step="generation_tables",
        version=1,
        code="isogloss.analyses.generation.tables",
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/generation_tables/{model}.log"
    benchmark: "results/benchmarks/generation_tables/{model}.tsv"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule generation_figure:
    """What each push does to generated text."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        generation="results/models/{model}/tables/generation.tsv",
        due=keys.due(),
    output:
        pdf="results/models/{model}/figures/generation.pdf",
        png=report(
            "results/models/{model}/figures/generation.png", **described("generation", "generation_figure")
        ),
    params:
        step="generation_figure",
        version=2,
        code="isogloss.analyses.generation.generation_figure",
        model="{model}",
        job=keys.job,
    log: "results/logs/generation_figure/{model}.log"
    benchmark: "results/benchmarks/generation_figure/{model}.tsv"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule generation:
    """Does a push change the language of generated text?"""
    input:
        tables=model_tables(study, "generation", "generated_texts"),
        figures=model_figures(study, "generation"),
        headlines=model_tables(study, "generation"),
