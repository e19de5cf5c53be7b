"""Needs a relation's tokens in each language, directions and states. Makes how the relation carries over."""


rule cell:
    """How one relation carries over between the languages of one contrast."""
    input:
        random="results/cache/models/{model}/random.safetensors",
        direction="results/cache/models/{model}/concepts/{contrast}/direction.safetensors",
        pairs="results/cache/models/{model}/concepts/{contrast}/pairs.tsv",
        differences="results/cache/models/{model}/concepts/{contrast}/differences.safetensors",
        first=lambda w: language_files(w.model, ends(w.contrast), f"{w.relation}/first.tsv"),
        second=lambda w: language_files(w.model, ends(w.contrast), f"{w.relation}/second.tsv"),
        own_pairs=lambda w: language_files(w.model, ends(w.contrast), f"{w.relation}/pairs.tsv"),
        rows=lambda w: language_files(w.model, ends(w.contrast), f"{w.relation}/rows.safetensors"),
        states=lambda w: language_files(w.model, ends(w.contrast), "states.safetensors"),
        due=keys.due(),
    output:
        cell="results/cache/models/{model}/cells/{contrast}/{relation}/cell.tsv",
        arrows="results/cache/models/{model}/cells/{contrast}/{relation}/arrows.tsv",
    params:
        step="cell",
        version=1,
        code="isogloss.analyses.relations.cell",
        contrast="{contrast}",
        relation="{relation}",
        homographs=study.homographs,
        drop_cognates=study.drop_cognates,
        seed=study.seed,
        steered_contexts=study.steering.contexts,
        job=keys.job,
    log: "results/logs/cell/{model}/{contrast}/{relation}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("cells")
    resources: **needs.cpu(costs.pairs)
    shell: keys.RUN


rule relation_tables:
    """All cells."""
    input:
        cell=expand(
            "results/cache/models/{{model}}/cells/{contrast}/{relation}/cell.tsv",
            contrast=study.contrasts,
            relation=list(study.named_relations),
        ),
        arrows=expand(
            "results/cache/models/{{model}}/cells/{contrast}/{relation}/arrows.tsv",
            contrast=study.contrasts,
            relation=list(study.named_relations),
        ),
        due=keys.due(),
    output:
        relations="results/models/{model}/tables/relations.tsv",
        arrows="results/models/{model}/tables/arrows.tsv",
    params:
        step="relation_tables",
        version=1,
        code="isogloss.analyses.relations.tables",
        job=keys.job,
    log: "results/logs/relation_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule transfer_tables:
    """Relations across languages, against each similarity."""
    input:
        relations="results/models/{model}/tables/relations.tsv",
        references="results/summary/references.tsv",
        due=keys.due(),
    output:
        transfer="results/models/{model}/tables/transfer.tsv",
        transfer_similarity="results/models/{model}/tables/transfer_similarity.tsv",
    params:
        step="transfer_tables",
        version=1,
        code="isogloss.analyses.relations.transfer_tables",
        lacks_pairs=study.lacks_pairs,
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/transfer_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule carry_table:
    """Whether each relation has one direction across languages, beside sign flips."""
    input:
        relations="results/models/{model}/tables/relations.tsv",
        **{
            name: expand(
                f"results/cache/models/{{{{model}}}}/languages/{{language}}/{{relation}}/{name}.{suffix}",
                language=study.paired_codes,
                relation=list(study.named_relations),
            )
            for name, suffix in (("pairs", "tsv"), ("rows", "safetensors"))
        },
        due=keys.due(),
    output:
        carry="results/models/{model}/tables/carry.tsv",
    params:
        step="carry_table",
        version=1,
        code="isogloss.analyses.relations.carry_table",
        relations=list(study.named_relations),
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/carry_table/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.overlap)
    shell: keys.RUN


rule arrow_figure:
    """The paper's Figure 8, for one relation."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        relations="results/models/{model}/tables/relations.tsv",
        arrows="results/models/{model}/tables/arrows.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/arrows/{relation}", "relations", "arrow_figure"),
    params:
        step="arrow_figure",
        version=4,
        code="isogloss.analyses.relations.arrow_figure",
        look=LOOK,
        model="{model}",
        relation="{relation}",
        job=keys.job,
    log: "results/logs/arrow_figure/{model}/{relation}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule transfer_figure:
    """Relations across languages."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        transfer="results/models/{model}/tables/transfer.tsv",
        transfer_similarity="results/models/{model}/tables/transfer_similarity.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/transfer", "relations", "transfer_figure"),
    params:
        step="transfer_figure",
        version=4,
        code="isogloss.analyses.relations.transfer_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/transfer_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule relations:
    """Does a relation carry over between languages, and stay put when the language is pushed?"""
    input:
        tables=model_tables(study, "relations", "arrows", "transfer", "transfer_similarity", "carry", "linearity"),
        figures=model_figures(
            study, *expand("arrows/{relation}", relation=list(study.named_relations)), "transfer"
        ),
