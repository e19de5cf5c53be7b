"""The named targets, besides `all` and each analysis's own."""

GEOMETRIC = [*(PAIRWISE if study.contrasts else []), *({"atlas"} & {*study.analyses})]


rule fetch:
    """All that needs the network."""
    input:
        expand("results/cache/models/{model}/checkpoint.json", model=sorted(study.models)),
        expand(
            "results/cache/languages/{language}/{name}.tsv",
            language=[] if study.is_atlas else needed_languages(study),
            name=["lexicon", "contexts"],
        ),
        expand("results/cache/languages/{language}/text.txt", language=study.text_codes),
        [
            f"results/cache/relations/{name}/relation.tsv"
            for name, entry in study.named_relations.items()
            if not entry.is_bundled
        ],
        corpora.sentence_files(study) if "alignment" in study.analyses else [],
        expand(
            "results/cache/languages/{language}/reference_sentences.tsv",
            language=study.generated_codes if "generation" in study.analyses else [],
        ),
        generation_downloads("chat"),
        generation_downloads("encoder"),
        of_variants(rules, study, "fetch"),
        keys.refetches(lambda: [*rules.tables.input, *rules.figures.input]),


rule whitening:
    """Each model's covariance and whitening."""
    input:
        expand("results/cache/models/{model}/whitening.safetensors", model=sorted(study.models)),


rule geometry:
    """Every analysis's tables and figures that need no forward pass."""
    input:
        lambda _: keys.avoiding(
            "states", CATALOGUE + gathered(rules, GEOMETRIC, "tables") + gathered(rules, GEOMETRIC, "figures")
        ),


rule tables:
    """The tables of the study's analyses, and its variants'."""
    input:
        MODEL_TABLES,
        model_tables(study, "headlines"),
        SUMMARY_TABLES,
        of_variants(rules, study, "tables"),


rule figures:
    """The figures of the study's analyses, and its variants'."""
    input:
        FIGURES,
        of_variants(rules, study, "figures"),
