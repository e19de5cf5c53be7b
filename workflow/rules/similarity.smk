"""Needs cross-fitted cosines, and similarities between languages. Makes the test of one against the other."""


rule similarity_tables:
    """Overlap against each similarity."""
    input:
        inner_products="results/models/{model}/tables/inner_products.tsv",
        shuffles=lambda w: f"results/cache/models/{w.model}/shuffles.safetensors" if counted(w) else [],
        references="results/summary/references.tsv",
        due=keys.due(),
    output:
        similarity="results/models/{model}/tables/similarity.tsv",
        similarity_points="results/models/{model}/tables/similarity_points.tsv",
    params:
        step="similarity_tables",
        version=1,
        code="isogloss.analyses.similarity.tables",
        lacks_pairs=study.lacks_pairs,
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/similarity_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule similarity_figure:
    """Overlap against each similarity."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        similarity="results/models/{model}/tables/similarity.tsv",
        similarity_points="results/models/{model}/tables/similarity_points.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/similarity", "similarity", "similarity_figure"),
    params:
        step="similarity_figure",
        version=4,
        code="isogloss.analyses.similarity.similarity_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/similarity_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule similarity:
    """Does overlap follow linguistic similarity?"""
    input:
        tables=model_tables(study, "similarity", "similarity_points", "linearity"),
        figures=model_figures(study, "similarity"),
        headlines=model_tables(study, "similarity", "similarity_points"),
