"""Needs the chosen analyses. Makes each model's catalogue and headlines, and what is one for the study."""

CATALOGUE = model_tables(study, "languages", "concepts", "words", "contexts", "whitening")
MODEL_TABLES = CATALOGUE + gathered(rules, study.chosen_analyses, "tables")
HEADLINE_TABLES = [Path(path).stem for path in gathered(rules, study.chosen_analyses, "headlines")]
SUMMARY_TABLES = expand("results/summary/{name}.tsv", name=["headlines", "agreement", "differences"])
FIGURES = gathered(rules, study.chosen_analyses, "figures")
if not study.is_atlas:
    SUMMARY_TABLES += ["results/summary/references.tsv"]
    FIGURES += expand("results/summary/comparison.{suffix}", suffix=study.figures.suffixes)


rule catalogue_tables:
    """The languages, concepts, words and contexts."""
    input:
        spectrum="results/cache/models/{model}/spectrum.tsv",
        words=expand("results/cache/models/{{model}}/languages/{language}/words.tsv", language=DESCRIBED),
        contexts=expand("results/cache/languages/{language}/contexts.tsv", language=DESCRIBED),
        due=keys.due(),
    output:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        words="results/models/{model}/tables/words.tsv",
        contexts="results/models/{model}/tables/contexts.tsv",
        whitening="results/models/{model}/tables/whitening.tsv",
    params:
        step="catalogue_tables",
        version=1,
        code="isogloss.analyses.summary.catalogue",
        languages=sources.named_languages(study),
        sources=lambda _: {
            code: [origin(study, role, code).source for role in ROLES] for code in study.codes
        },
        relations=list(study.named_relations),
        contrasts=study.limited_contrasts,
        job=keys.job,
    log: "results/logs/catalogue_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule headline_table:
    """One model's headline numbers."""
    input:
        **{name: f"results/models/{{model}}/tables/{name}.tsv" for name in HEADLINE_TABLES},
        due=keys.due(),
    output:
        headlines="results/models/{model}/tables/headlines.tsv",
    params:
        step="headline_table",
        version=6,
        code="isogloss.analyses.summary.headline_table",
        job=keys.job,
    log: "results/logs/headline_table/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule summary:
    """All models' headline numbers, and how their overlaps agree."""
    input:
        headlines=model_tables(study, "headlines"),
        inner_products=model_tables(study, "inner_products") if "separability" in study.analyses else [],
        shuffles=[
            f"results/cache/models/{model}/shuffles.safetensors"
            for model in sorted(study.models)
            if study.counted(model) and "separability" in study.analyses
        ],
        due=keys.due(),
    output:
        headlines="results/summary/headlines.tsv",
        agreement="results/summary/agreement.tsv",
    params:
        step="summary",
        version=2,
        code="isogloss.analyses.summary.tables",
        contrasts=study.contrasts,
        lacks_pairs=study.lacks_pairs,
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/summary.log"
    conda: "../../envs/numeric.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule difference_table:
    """Each two models, compared on the contrasts that both have."""
    input:
        **{
            f"{model}/{name}": f"results/models/{model}/tables/{name}.tsv"
            for model in study.models
            for name in HEADLINE_TABLES
            if len(study.models) > 1
        },
        due=keys.due(),
    output:
        differences="results/summary/differences.tsv",
    params:
        step="difference_table",
        version=4,
        code="isogloss.analyses.summary.difference_table",
        models=sorted(study.models),
        job=keys.job,
    log: "results/logs/difference_table.log"
    conda: "../../envs/numeric.yaml"
    localrule: True
    resources: **needs.local(costs.over_concepts)
    shell: keys.RUN


rule comparison_figure:
    """The models side by side."""
    input:
        headlines="results/summary/headlines.tsv",
        agreement="results/summary/agreement.tsv",
        due=keys.due(),
    output:
        **drawn("results/summary/comparison", "summary", "comparison_figure"),
    params:
        step="comparison_figure",
        version=5,
        code="isogloss.analyses.summary.comparison_figure",
        look=SUMMARY_LOOK,
        job=keys.job,
    log: "results/logs/comparison_figure.log"
    conda: "../../envs/figures.yaml"
    localrule: True
    resources: **needs.local(costs.over_concepts)
    shell: keys.RUN
