"""Needs directions and hidden states.

Uses each concept's direction as a probe on each language's contexts.
"""


use rule cpu_template as probe_tables with:
    """The projections of the contexts' hidden states on each direction, and the probes' scores."""
    input:
        **of_concepts(study.concepts, "direction.safetensors"),
        **of_languages(study.paired_codes, "states.safetensors"),
        **of_concepts(study.contrasts, "pairs.tsv"),
        **of_model("random", "unembedding"),
    output: **table_files("probes", "probe_projections")
    params:
        version=2,
        contrasts=study.limited_contrasts,
        words=counted,
        seed=study.seed,
    resources: **needs.cpu(costs.probes)


use rule figure_template as probe_figure with:
    input: **table_files("languages", "concepts", "probes", "probe_projections")
    output: **drawn("results/models/{model}/figures/probes/{contrast}", "probes", "probe_figure")
    params:
        version=6,
        contrast="{contrast}",
    resources: **needs.cpu(costs.probes)


use rule figure_template as probe_auc_figure with:
    input: **table_files("languages", "concepts", "probes")
    output: **drawn("results/models/{model}/figures/probe_auc", "probes", "probe_auc_figure")
    params: version=5


rule probes:
    """Do the directions distinguish the languages' contexts?"""
    input:
        tables=model_tables(study, "probes", "probe_projections", "linearity"),
        figures=model_figures(study, *expand("probes/{contrast}", contrast=study.probed_contrasts), "probe_auc"),
