"""Needs a relation's tokens, directions and hidden states. Measures how it transfers between languages."""


use rule cpu_template as cell with:
    """How one relation transfers between the two languages of one pair."""
    input:
        **of_model("random"),
        **of_concept("contrast", "direction.safetensors", "pairs.tsv", "differences.safetensors"),
        first=lambda w: language_files(w.model, ends(w.contrast), f"{w.relation}/first.tsv"),
        second=lambda w: language_files(w.model, ends(w.contrast), f"{w.relation}/second.tsv"),
        own_pairs=lambda w: language_files(w.model, ends(w.contrast), f"{w.relation}/pairs.tsv"),
        rows=lambda w: language_files(w.model, ends(w.contrast), f"{w.relation}/rows.safetensors"),
        states=lambda w: language_files(w.model, ends(w.contrast), "states.safetensors"),
    output:
        cell="results/cache/models/{model}/cells/{contrast}/{relation}/cell.tsv",
        arrows="results/cache/models/{model}/cells/{contrast}/{relation}/arrows.tsv",
    params:
        version=1,
        contrast="{contrast}",
        relation="{relation}",
        homographs=study.homographs,
        drop_cognates=study.drop_cognates,
        seed=study.seed,
        steered_contexts=study.steering.contexts,
    group: needs.group("cells")
    resources: **needs.cpu(costs.pairs)


use rule cpu_template as relation_tables with:
    """The results of `cell` for all relations and language pairs."""
    input:
        **{
            name: [
                f"results/cache/models/{{model}}/cells/{contrast}/{relation}/{name}.tsv"
                for contrast in study.contrasts
                for relation in study.named_relations
            ]
            for name in ("cell", "arrows")
        },
    output: **table_files("relations", "arrows")
    params: version=1


use rule cpu_template as transfer_tables with:
    """Whether the transfer of relations follows each reference similarity."""
    input:
        **table_files("relations"),
        references="results/summary/references.tsv",
    output: **table_files("transfer", "transfer_similarity")
    params:
        version=1,
        lacks_pairs=study.lacks_pairs,
        seed=study.seed,
        resamples=study.resamples,


use rule cpu_template as carry_table with:
    """Whether each relation has one direction across languages, with sign flips as the control."""
    input:
        **table_files("relations"),
        **of_languages(
            [f"{code}/{relation}" for code in study.paired_codes for relation in study.named_relations],
            "pairs.tsv",
            "rows.safetensors",
        ),
    output: **table_files("carry")
    params:
        version=1,
        relations=list(study.named_relations),
        seed=study.seed,
        resamples=study.resamples,
    resources: **needs.cpu(costs.overlap)


use rule figure_template as arrow_figure with:
    input: **table_files("languages", "concepts", "relations", "arrows")
    output: **drawn("results/models/{model}/figures/arrows/{relation}", "relations", "arrow_figure")
    params:
        version=5,
        relation="{relation}",


use rule figure_template as transfer_figure with:
    input: **table_files("languages", "concepts", "transfer", "transfer_similarity")
    output: **drawn("results/models/{model}/figures/transfer", "relations", "transfer_figure")
    params: version=5


rule relations:
    """Does a relation transfer between languages, and stay unchanged when the language is steered?"""
    input:
        tables=model_tables(study, "relations", "arrows", "transfer", "transfer_similarity", "carry", "linearity"),
        figures=model_figures(study, *expand("arrows/{relation}", relation=list(study.named_relations)), "transfer"),
