"""Needs every concept's direction. Makes the cosines between them, and their null models."""


use rule cpu_template as separability_tables with:
    """Cosines between concepts."""
    input:
        **of_concepts(study.concepts, "direction.safetensors", "pairs.tsv"),
        **of_model("unembedding", "vocabulary", "whitening"),
    output:
        **table_files("inner_products", "overlap"),
        shuffles="results/cache/models/{model}/shuffles.safetensors",
    params:
        version=3,
        words=counted,
        seed=study.seed,
        shuffles=study.shuffles,
    resources: **needs.cpu(costs.overlap)


use rule figure_template as separability_figure with:
    input: **table_files("languages", "concepts", "inner_products", "overlap")
    output: **drawn("results/models/{model}/figures/separability/{metric}", "separability", "separability_figure")
    params:
        version=5,
        metric="{metric}",


use rule figure_template as control_figure with:
    input: **table_files("languages", "concepts", "overlap", "vertices", "families")
    output: **drawn("results/models/{model}/figures/controls", "separability", "control_figure")
    params: version=6


rule separability:
    """How far do the directions overlap? The verdict also asks whether they are stable."""
    input:
        tables=model_tables(study, "inner_products", "overlap", "linearity"),
        figures=model_figures(
            study, "separability/causal", "separability/euclidean", "separability/crossfit", "controls"
        ),
