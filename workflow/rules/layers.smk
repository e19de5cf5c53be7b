"""Needs hidden states by layer. Makes separability and the similarity test at each depth."""


use rule cpu_template as layer_tables with:
    """Separability and the similarity test by depth."""
    input:
        **of_languages(study.paired_codes, "layers.safetensors"),
        contexts=data_files(study.paired_codes, "contexts.tsv"),
        **of_model("tokenizer", "vocabulary"),
        references="results/summary/references.tsv",
    output: **table_files("layers", "layer_similarity")
    params:
        version=2,
        contrasts=study.limited_contrasts,
        lacks_pairs=study.lacks_pairs,
        layer_contexts=study.layer_contexts,
        seed=study.seed,
        resamples=study.resamples,


use rule figure_template as layer_figure with:
    input: **table_files("languages", "concepts", "layers", "layer_similarity")
    output: **drawn("results/models/{model}/figures/layers", "layers", "layer_figure")
    params: version=5


rule layers:
    """At which depth do languages separate?"""
    input:
        tables=model_tables(study, "layers", "layer_similarity"),
        figures=model_figures(study, "layers"),
