"""Needs the chosen analyses. Makes each model's catalogue and headlines, and the summary over models."""

from isogloss.analyses.registry import load_analysis
from isogloss.report.contents import tables_read
from isogloss.study.origins import ROLES

behind_headlines = lambda names: [table for name in names for table in tables_read(load_analysis(name).measures)]
HEADLINE_TABLES = behind_headlines(study.chosen_analyses)
# An input that a series' checkpoint has only if the series asks for the table's analysis.
if_headlined = lambda table: lambda w: (
    f"results/models/{w.model}/tables/{table}.tsv" if table in behind_headlines(study.analyses_of(w.model)) else []
)


use rule cpu_template as catalogue_tables with:
    """The languages, concepts, words and contexts."""
    input:
        spectrum="results/cache/models/{model}/spectrum.tsv",
        **of_languages(DESCRIBED, "words.tsv"),
        contexts=data_files(DESCRIBED, "contexts.tsv"),
    output: **table_files("languages", "concepts", "words", "contexts", "whitening")
    params:
        version=1,
        languages=sources.named_languages(study),
        sources=lambda _: {code: [origin(study, role, code).source for role in ROLES] for code in study.codes},
        relations=list(study.named_relations),
        contrasts=study.limited_contrasts,


use rule cpu_template as headline_table with:
    """One model's headline numbers."""
    input: **{table: if_headlined(table) for table in HEADLINE_TABLES}
    output: **table_files("headlines")
    params: version=6


use rule local_template as summary with:
    """All models' headline numbers, and how their overlaps agree."""
    input:
        headlines=model_tables(study, "headlines"),
        inner_products=model_tables(study, "inner_products") if "inner_products" in HEADLINE_TABLES else [],
        shuffles=[
            f"results/cache/models/{model}/shuffles.safetensors"
            for model in sorted(study.models)
            if study.counted(model) and "inner_products" in HEADLINE_TABLES
        ],
    output:
        headlines="results/summary/headlines.tsv",
        agreement="results/summary/agreement.tsv",
    params:
        version=2,
        contrasts=study.contrasts,
        lacks_pairs=study.lacks_pairs,
        seed=study.seed,
        resamples=study.resamples,


use rule local_template as difference_table with:
    """The differences between each two models, on the language pairs that both have."""
    input:
        **{
            f"{model}/{name}": f"results/models/{model}/tables/{name}.tsv"
            for model in study.models
            for name in HEADLINE_TABLES
            if len(study.models) > 1
        },
    output: differences="results/summary/differences.tsv"
    params:
        version=4,
        models=sorted(study.models),
    resources: **needs.local(costs.over_concepts)


use rule local_figure_template as comparison_figure with:
    input:
        headlines="results/summary/headlines.tsv",
        agreement="results/summary/agreement.tsv",
    output: **drawn("results/summary/comparison", "summary", "comparison_figure")
    params:
        version=6,
        models=list(study.models),
        look=SUMMARY_LOOK,
