"""Needs each concept's pairs and direction. Makes their scores, beside random differences and sign flips."""


rule linearity_tables:
    """Pairs, losses and linearity."""
    input:
        pairs=expand("results/cache/models/{{model}}/concepts/{concept}/pairs.tsv", concept=study.concepts),
        candidates=expand(
            "results/cache/models/{{model}}/concepts/{concept}/candidates.tsv", concept=study.concepts
        ),
        direction=expand(
            "results/cache/models/{{model}}/concepts/{concept}/direction.safetensors", concept=study.concepts
        ),
        differences=expand(
            "results/cache/models/{{model}}/concepts/{concept}/differences.safetensors",
            concept=study.concepts,
        ),
        random="results/cache/models/{model}/random.safetensors",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        whitening="results/cache/models/{model}/whitening.safetensors",
        due=keys.due(),
    output:
        pairs="results/models/{model}/tables/pairs.tsv",
        linearity="results/models/{model}/tables/linearity.tsv",
        projections="results/models/{model}/tables/projections.tsv",
        meanings="results/models/{model}/tables/meanings.tsv",
        coverage="results/models/{model}/tables/coverage.tsv",
    params:
        step="linearity_tables",
        version=3,
        code="isogloss.analyses.linearity.tables",
        words=counted,
        drop_cognates=study.drop_cognates,
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/linearity_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.overlap)
    shell: keys.RUN


rule coverage_figure:
    """Pairs kept and lost."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        coverage="results/models/{model}/tables/coverage.tsv",
        linearity="results/models/{model}/tables/linearity.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/coverage", "linearity", "coverage_figure"),
    params:
        step="coverage_figure",
        version=4,
        code="isogloss.analyses.linearity.coverage_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/coverage_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule linearity_figure:
    """The paper's Figure 1."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        linearity="results/models/{model}/tables/linearity.tsv",
        projections="results/models/{model}/tables/projections.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/linearity", "linearity", "linearity_figure"),
    params:
        step="linearity_figure",
        version=4,
        code="isogloss.analyses.linearity.linearity_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/linearity_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule stability_figure:
    """Held-out estimates beside sign flips."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        linearity="results/models/{model}/tables/linearity.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/stability", "linearity", "stability_figure"),
    params:
        step="stability_figure",
        version=4,
        code="isogloss.analyses.linearity.stability_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/stability_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule linearity:
    """Is each concept a linear direction?"""
    input:
        tables=model_tables(study, "pairs", "linearity", "projections", "coverage", "meanings"),
        figures=model_figures(study, "coverage", "linearity", "stability"),
        headlines=model_tables(study, "linearity"),
