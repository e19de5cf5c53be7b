"""Needs states by layer. Makes separability and the similarity test at each depth."""


rule layer_tables:
    """Separability and the similarity test by depth."""
    input:
        layers=expand(
            "results/cache/models/{{model}}/languages/{language}/layers.safetensors",
            language=study.paired_codes,
        ),
        contexts=expand("results/cache/languages/{language}/contexts.tsv", language=study.paired_codes),
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        references="results/summary/references.tsv",
        due=keys.due(),
    output:
        layers="results/models/{model}/tables/layers.tsv",
        layer_similarity="results/models/{model}/tables/layer_similarity.tsv",
    params:
        step="layer_tables",
        version=2,
        code="isogloss.analyses.layers.tables",
        contrasts=study.limited_contrasts,
        lacks_pairs=study.lacks_pairs,
        layer_contexts=study.layer_contexts,
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/layer_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule layer_figure:
    """Separability and similarity by depth."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        layers="results/models/{model}/tables/layers.tsv",
        layer_similarity="results/models/{model}/tables/layer_similarity.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/layers", "layers", "layer_figure"),
    params:
        step="layer_figure",
        version=4,
        code="isogloss.analyses.layers.layer_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/layer_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule layers:
    """At which depth do languages part?"""
    input:
        tables=model_tables(study, "layers", "layer_similarity"),
        figures=model_figures(study, "layers"),
