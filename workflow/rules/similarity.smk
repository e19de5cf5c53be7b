"""Needs cross-fitted cosines and reference similarities. Tests whether they are correlated."""


use rule cpu_template as similarity_tables with:
    """The correlation of the directions' overlap with each reference similarity."""
    input:
        **table_files("inner_products"),
        shuffles=lambda w: f"results/cache/models/{w.model}/shuffles.safetensors" if counted(w) else [],
        references="results/summary/references.tsv",
    output: **table_files("similarity", "similarity_points")
    params:
        version=1,
        lacks_pairs=study.lacks_pairs,
        seed=study.seed,
        resamples=study.resamples,


use rule figure_template as similarity_figure with:
    input: **table_files("languages", "concepts", "similarity", "similarity_points")
    output: **drawn("results/models/{model}/figures/similarity", "similarity", "similarity_figure")
    params: version=5


rule similarity:
    """Does overlap follow linguistic similarity?"""
    input:
        tables=model_tables(study, "similarity", "similarity_points", "linearity"),
        figures=model_figures(study, "similarity"),
