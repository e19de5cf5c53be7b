"""Needs every concept's direction. Makes the cosines between them, beside their null models."""


rule separability_tables:
    """Cosines between concepts."""
    input:
        direction=expand(
            "results/cache/models/{{model}}/concepts/{concept}/direction.safetensors", concept=study.concepts
        ),
        pairs=expand("results/cache/models/{{model}}/concepts/{concept}/pairs.tsv", concept=study.concepts),
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        whitening="results/cache/models/{model}/whitening.safetensors",
        due=keys.due(),
    output:
        inner_products="results/models/{model}/tables/inner_products.tsv",
        overlap="results/models/{model}/tables/overlap.tsv",
        shuffles="results/cache/models/{model}/shuffles.safetensors",
    params:
        step="separability_tables",
        version=3,
        code="isogloss.analyses.separability.tables",
        words=counted,
        seed=study.seed,
        shuffles=study.shuffles,
        job=keys.job,
    log: "results/logs/separability_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.overlap)
    shell: keys.RUN


rule separability_figure:
    """The paper's Figure 2, under one metric."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        inner_products="results/models/{model}/tables/inner_products.tsv",
        overlap="results/models/{model}/tables/overlap.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/separability/{metric}", "separability", "separability_figure"),
    params:
        step="separability_figure",
        version=4,
        code="isogloss.analyses.separability.separability_figure",
        look=LOOK,
        model="{model}",
        metric="{metric}",
        job=keys.job,
    log: "results/logs/separability_figure/{model}/{metric}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule control_figure:
    """Overlap, vertices and families beside their null models."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        overlap="results/models/{model}/tables/overlap.tsv",
        vertices="results/models/{model}/tables/vertices.tsv",
        families="results/models/{model}/tables/families.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/controls", "separability", "control_figure"),
    params:
        step="control_figure",
        version=5,
        code="isogloss.analyses.separability.control_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/control_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule separability:
    """How far do the directions overlap? The verdict also asks whether they are stable."""
    input:
        tables=model_tables(study, "inner_products", "overlap", "linearity"),
        figures=model_figures(
            study, "separability/causal", "separability/euclidean", "separability/crossfit", "controls"
        ),
        headlines=model_tables(study, "overlap", "inner_products"),
