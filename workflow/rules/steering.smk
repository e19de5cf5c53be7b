"""Needs directions and hidden states. Measures what each steering vector does to the next token."""


use rule gpu_template as sweep with:
    """The effect of one concept's steering vector on the next token, at every strength."""
    input:
        **of_model("vocabulary", "unembedding", "whitening"),
        **of_concept("concept", "direction.safetensors", "pairs.tsv", "differences.safetensors"),
        states=lambda w: language_files(w.model, study.languages_of(w.concept), "states.safetensors"),
    output: **of_concept("concept", "steering.tsv", "top_tokens.tsv", "normalisers.safetensors")
    params:
        version=1,
        concept="{concept}",
        written_in=lambda w: study.written_in(w.concept),
        alphas=sorted(set(study.steering.alphas)),
        steered_contexts=study.steering.contexts,
        ranked_contexts=study.steering.ranked_contexts,
        top_k=study.steering.top_k,
    group: needs.group("sweeps")
    resources: **needs.gpu(costs.sweep)


use rule cpu_template as steering_tables with:
    """The sweeps of all concepts, joined into tables."""
    input:
        **of_concepts(study.concepts, "steering.tsv", "top_tokens.tsv"),
        **of_model("tokenizer", "vocabulary"),
    output: **table_files("steering", "top_tokens")
    params: version=1


use rule figure_template as steering_figure with:
    input: **table_files("languages", "concepts", "steering")
    output: **drawn("results/models/{model}/figures/steering", "steering", "steering_figure")
    params: version=5


rule steering:
    """What does steering along a direction do to the next token?"""
    input:
        tables=model_tables(study, "steering", "top_tokens"),
        figures=model_figures(study, "steering"),
