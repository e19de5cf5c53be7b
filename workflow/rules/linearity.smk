"""Needs each concept's word pairs and direction. Scores them against random differences and sign flips."""


use rule cpu_template as language_placebo with:
    """The placebo for one language: its distance from enciphered versions of itself."""
    input:
        **of_model("tokenizer", "vocabulary", "unembedding", "whitening"),
        lexicon=unless_text("lexicon.tsv"),
        text=running_text,
    output: **of_language("placebo.tsv")
    params:
        version=1,
        words=lambda w: counted(w) or "pieces",
        homographs=study.homographs,
        seed=study.seed,
    group: needs.group("tokens")
    resources: **needs.cpu(costs.placebo)


use rule cpu_template as contrast_placebo with:
    """The placebos for one language pair of counted tokens: enciphered, and with sentences swapped."""
    input:
        **of_model("tokenizer", "vocabulary", "unembedding", "whitening"),
        **of_concept("contrast", "candidates.tsv"),
        text=lambda w: data_files(ends(w.contrast), "text.txt") if counted(w) == "text" else [],
        sentences=lambda w: (
            language_files(w.model, ends(w.contrast), "sentence_tokens.safetensors") if counted(w) == "text" else []
        ),
    output: **of_concept("contrast", "placebo.tsv")
    params:
        version=1,
        words=counted,
        equalised=lambda w: bool(equalised_texts(w)),
        seed=study.seed,
        resamples=study.resamples,
    group: needs.group("directions")
    resources: **needs.cpu(costs.placebo)


use rule cpu_template as linearity_tables with:
    """Each concept's word pairs, the candidates that were dropped, and its linearity scores."""
    input:
        **of_concepts(
            study.concepts, "pairs.tsv", "candidates.tsv", "direction.safetensors", "differences.safetensors"
        ),
        language_placebo=language_files("{model}", study.codes, "placebo.tsv"),
        contrast_placebo=lambda w: [
            f"results/cache/models/{w.model}/concepts/{contrast}/placebo.tsv"
            for contrast in (study.contrasts if counted(w) else [])
        ],
        **of_model("random", "unembedding", "vocabulary", "whitening"),
    output: **table_files("pairs", "linearity", "spelling", "projections", "meanings", "coverage")
    params:
        version=4,
        words=counted,
        drop_cognates=study.drop_cognates,
        seed=study.seed,
        resamples=study.resamples,
    resources: **needs.cpu(costs.overlap)


use rule figure_template as coverage_figure with:
    input: **table_files("languages", "concepts", "coverage", "linearity")
    output: **drawn("results/models/{model}/figures/coverage", "linearity", "coverage_figure")
    params: version=5


use rule figure_template as linearity_figure with:
    input: **table_files("languages", "concepts", "linearity", "projections")
    output: **drawn("results/models/{model}/figures/linearity", "linearity", "linearity_figure")
    params: version=5


use rule figure_template as stability_figure with:
    input: **table_files("languages", "concepts", "linearity")
    output: **drawn("results/models/{model}/figures/stability", "linearity", "stability_figure")
    params: version=6


rule linearity:
    """Is each concept a linear direction?"""
    input:
        tables=model_tables(study, "pairs", "linearity", "spelling", "projections", "coverage", "meanings"),
        figures=model_figures(study, "coverage", "linearity", "stability"),
