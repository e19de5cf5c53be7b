"""Needs a checkpoint and normalised data. Makes what all analyses use: tokens, hidden states, directions.

No job here may depend on which other languages, relations or models the study has. That is what lets a study
grow without redoing them.
"""


use rule gpu_template as unembedding with:
    """A pointer file for the matrix γ. It uses no GPU, but on a cluster it is submitted with `covariance`."""
    input:
        **model_weights(
            after="results/cache/models/{model}/vocabulary.json",
            spared_by="results/cache/models/{model}/clearance.json",
            download="fetched_unembedding",
        ),
    output: **of_model("unembedding")
    params: version=1
    resources: **(needs.gpu(costs.unembedding) | ({} if invocation.on_cluster else {"gpu": 0}))


use rule gpu_template as covariance with:
    """The mean μ and covariance Σ of the unembedding rows, and the whitening."""
    input:
        **of_model("unembedding", "vocabulary"),
        due=keys.due(spared_by="results/cache/models/{model}/clearance.json"),
    output:
        **of_model("whitening"),
        spectrum="results/cache/models/{model}/spectrum.tsv",
    params:
        version=1,
        rows=study.covariance_rows,
    resources: **needs.gpu(costs.covariance)


use rule forward_template as states with:
    """The last hidden states λ(x) of one language's contexts, and their hidden states by layer."""
    input:
        **model_weights(),
        **of_model("tokenizer", "vocabulary", "unembedding"),
        contexts="results/cache/languages/{language}/contexts.tsv",
    output: **of_language("states.safetensors", "layers.safetensors")
    params:
        version=1,
        layer_contexts=study.layer_contexts,
    resources: **needs.gpu(costs.states)


use rule cpu_template as random_tokens with:
    """The unembedding rows of random tokens, which are the control for concepts."""
    input: **of_model("unembedding", "vocabulary", "whitening")
    output: **of_model("random")
    params:
        version=1,
        seed=study.seed,
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)


use rule cpu_template as tokens with:
    """One language's words as tokens, with their unembedding rows."""
    input:
        **of_model("tokenizer", "vocabulary", "unembedding", "whitening"),
        lexicon="results/cache/languages/{language}/lexicon.tsv",
        english="results/cache/languages/{language}/english.tsv",
    output: **of_language("words.tsv", "english.tsv", "rows.safetensors")
    params: version=1
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)


use rule cpu_template as token_counts with:
    """All the tokens of one language's words, or of its text."""
    input:
        **of_model("tokenizer", "vocabulary"),
        lexicon=unless_text("lexicon.tsv"),
        english=unless_text("english.tsv"),
        text=running_text,
    output:
        **of_language("counts.tsv", "pieces.tsv"),
        sentences="results/cache/models/{model}/languages/{language}/sentence_tokens.safetensors",
        english="results/cache/models/{model}/languages/{language}/english_pieces.tsv",
    params:
        version=2,
        words=lambda w: counted(w) or "pieces",
        homographs=study.homographs,
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)


use rule cpu_template as relation_tokens with:
    """One relation's words in one language as tokens, with their unembedding rows."""
    input:
        **of_model("tokenizer", "vocabulary", "unembedding", "whitening"),
        lexicon=lambda w: (
            f"results/cache/languages/{w.language}/lexicon.tsv" if study.is_derived(w.relation) else []
        ),
        relation=lambda w: (
            [] if study.is_derived(w.relation) else f"results/cache/relations/{w.relation}/relation.tsv"
        ),
        translations=lambda w: (
            []
            if study.is_derived(w.relation) or w.language in study.languages_of(w.relation)
            else f"results/cache/languages/{w.language}/translations.tsv"
        ),
    output:
        **of_language(
            "{relation}/first.tsv", "{relation}/second.tsv", "{relation}/pairs.tsv", "{relation}/rows.safetensors"
        ),
    params:
        version=1,
        language="{language}",
        written_in=lambda w: study.written_in(w.relation),
        homographs=study.homographs,
        seed=study.seed,
        same_word=lambda w: study.is_derived(w.relation),
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)


use rule cpu_template as direction with:
    """One concept's word pairs, direction and leave-one-out projections."""
    input:
        **of_model("random"),
        first=lambda w: single_side(w, 0, "first"),
        second=lambda w: single_side(w, 1, "second"),
        rows=lambda w: language_files(
            w.model,
            [] if counted(w) else study.languages_of(w.concept),
            "rows.safetensors" if is_contrast(w.concept) else f"{w.concept}/rows.safetensors",
        ),
        counts=lambda w: language_files(w.model, ends(w.concept), "counts.tsv") if counted(w) else [],
        pieces=lambda w: language_files(w.model, ends(w.concept), "pieces.tsv") if counted(w) else [],
        sentences=lambda w: language_files(w.model, equalised_texts(w), "sentence_tokens.safetensors"),
        brought=lambda w: language_files(  # the English side of a user's word list
            w.model,
            set(ends(w.concept)) - {ENGLISH} if ENGLISH in ends(w.concept) else [],
            "english_pieces.tsv" if counted(w) else "english.tsv",
        ),
        **COUNTED_ROWS,
    output:
        **of_concept("concept", "pairs.tsv", "candidates.tsv", "direction.safetensors", "differences.safetensors"),
    params:
        version=1,
        concept="{concept}",
        words=counted,
        homographs=study.homographs,
        seed=study.seed,
        drop_cognates=lambda w: study.drop_cognates if is_contrast(w.concept) else None,
        min_pairs=study.min_pairs,
        same_word=lambda w: study.is_derived(w.concept),
    group: needs.group("directions")
    resources: **needs.cpu(costs.pairs)
