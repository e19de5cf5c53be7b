"""Needs the sweeps' normalisers and every language's tokens. Measures which languages steering moves."""

from isogloss.languages import unicode_scripts
from isogloss.study.wildcards import steered_languages


use rule cpu_template as leakage_tables with:
    """How far each steering vector moves each language."""
    input:
        **of_concepts(study.concepts, "normalisers.safetensors", "pairs.tsv"),
        **of_languages(steered_languages(study), "states.safetensors"),
        random="results/models/{model}/tables/leakage_random.tsv",
        **of_model("tokenizer", "vocabulary", "unembedding", "whitening"),
        **OWN_TOKENS,
    output: **table_files("leakage", "leakage_fit", "leaks")
    params:
        version=2,
        languages=sources.named_languages(study),
        scripts=sorted({script for code in study.codes for script in unicode_scripts(code)}),
        min_tokens=study.min_pairs,
        steered_contexts=study.steering.contexts,
        **OWN_TOKEN_SETTINGS,
    resources: **needs.cpu(costs.other_pushes)


use rule cpu_template as sparing_table with:
    """How much leakage a corrected steering vector removes, and how much of its effect on the target is lost.
    """
    input:
        **of_concepts(study.contrasts, "normalisers.safetensors", "pairs.tsv"),
        **of_languages(study.paired_codes, "states.safetensors"),
        **of_model("vocabulary", "unembedding", "whitening"),
        **OWN_TOKENS,
    output: **table_files("sparing")
    params:
        version=2,
        steered_contexts=study.steering.contexts,
        **OWN_TOKEN_SETTINGS,
    resources: **needs.cpu(costs.other_pushes)


use rule cpu_template as random_push_table with:
    """How far random vectors move each language: the control for leakage."""
    input:
        **of_languages(study.paired_codes, "states.safetensors"),
        **of_model("vocabulary", "unembedding", "whitening"),
        **OWN_TOKENS,
    output: **table_files("leakage_random")
    params:
        version=2,
        alpha=float(max(study.steering.alphas)),
        steered_contexts=study.steering.contexts,
        **OWN_TOKEN_SETTINGS,
    resources: **needs.cpu(costs.other_pushes)


use rule figure_template as leakage_figure with:
    input: **table_files("languages", "concepts", "leakage", "leakage_fit", "leakage_random")
    output: **drawn("results/models/{model}/figures/leakage", "leakage", "leakage_figure")
    params: version=6


rule leakage:
    """Which other languages move when one is steered? The verdicts also read other analyses' tables."""
    input:
        tables=model_tables(
            study, "leakage", "leaks", "leakage_fit", "leakage_random", "sparing", "steering", "linearity", "spelling"
        ),
        figures=model_figures(study, "leakage"),
