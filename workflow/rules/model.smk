"""Needs a checkpoint and normalised data. Makes what every analysis rests on: tokens, states and directions.

No job here may depend on which other languages, relations or models the study has. That is what lets a study
grow without redoing them.
"""


rule unembedding:
    """The matrix γ, read from the safetensors alone."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        due=keys.due(
            refetch="results/cache/models/{model}/refetched.json",
            after="results/cache/models/{model}/vocabulary.json",
            spared_by="results/cache/models/{model}/clearance.json",
        ),
    output:
        unembedding="results/cache/models/{model}/unembedding.safetensors",
    params:
        step="unembedding",
        version=1,
        code="isogloss.model.steps.unembedding",
        options=needs.device,
        job=keys.job,
    log: "results/logs/unembedding/{model}.log"
    conda: "../../envs/torch.yaml"
    group: needs.group("states")
    threads: needs.threads
    resources: **needs.gpu(costs.unembedding)
    shell: keys.RUN


rule covariance:
    """μ, Σ and the whitening."""
    input:
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        due=keys.due(spared_by="results/cache/models/{model}/clearance.json"),
    output:
        whitening="results/cache/models/{model}/whitening.safetensors",
        spectrum="results/cache/models/{model}/spectrum.tsv",
    params:
        step="covariance",
        version=1,
        code="isogloss.model.steps.covariance",
        rows=study.covariance_rows,
        options=needs.device,
        job=keys.job,
    log: "results/logs/covariance/{model}.log"
    conda: "../../envs/torch.yaml"
    group: needs.group("states")
    threads: needs.threads
    resources: **needs.gpu(costs.covariance)
    shell: keys.RUN


rule states:
    """λ(x), the states by layer and the base logits of one language's contexts."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        contexts="results/cache/languages/{language}/contexts.tsv",
        due=keys.due(
            refetch="results/cache/models/{model}/refetched.json",
            after="results/cache/models/{model}/clearance.json",
        ),
    output:
        states="results/cache/models/{model}/languages/{language}/states.safetensors",
        logits="results/cache/models/{model}/languages/{language}/logits.safetensors",
        layers="results/cache/models/{model}/languages/{language}/layers.safetensors",
    params:
        step="states",
        version=1,
        code="isogloss.model.steps.states",
        precision=lambda w: study.models[w.model].precision,
        steered_contexts=study.steering.contexts,
        layer_contexts=study.layer_contexts,
        options=needs.device,
        job=keys.job,
    log: "results/logs/states/{model}/{language}.log"
    conda: "../../envs/torch.yaml"
    group: needs.group("states", apart="passes")
    threads: needs.threads
    resources: **needs.gpu(costs.states)
    shell: keys.RUN


rule random_tokens:
    """The rows that concepts are compared with."""
    input:
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        whitening="results/cache/models/{model}/whitening.safetensors",
        due=keys.due(),
    output:
        random="results/cache/models/{model}/random.safetensors",
    params:
        step="random_tokens",
        version=1,
        code="isogloss.model.steps.random_tokens",
        seed=study.seed,
        job=keys.job,
    log: "results/logs/random_tokens/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)
    shell: keys.RUN


rule tokens:
    """One language's words as tokens, with their rows."""
    input:
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        whitening="results/cache/models/{model}/whitening.safetensors",
        lexicon="results/cache/languages/{language}/lexicon.tsv",
        english="results/cache/languages/{language}/english.tsv",
        due=keys.due(),
    output:
        words="results/cache/models/{model}/languages/{language}/words.tsv",
        english="results/cache/models/{model}/languages/{language}/english.tsv",
        rows="results/cache/models/{model}/languages/{language}/rows.safetensors",
    params:
        step="tokens",
        version=1,
        code="isogloss.model.steps.tokens",
        job=keys.job,
    log: "results/logs/tokens/{model}/{language}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)
    shell: keys.RUN


rule token_counts:
    """All the tokens of one language's words, or of its text."""
    input:
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        lexicon=lambda w: [] if counted(w) == "text" else f"results/cache/languages/{w.language}/lexicon.tsv",
        english=lambda w: [] if counted(w) == "text" else f"results/cache/languages/{w.language}/english.tsv",
        text=lambda w: f"results/cache/languages/{w.language}/text.txt" if counted(w) == "text" else [],
        due=keys.due(),
    output:
        counts="results/cache/models/{model}/languages/{language}/counts.tsv",
        sentences="results/cache/models/{model}/languages/{language}/sentence_tokens.safetensors",
        pieces="results/cache/models/{model}/languages/{language}/pieces.tsv",
        english="results/cache/models/{model}/languages/{language}/english_pieces.tsv",
    params:
        step="token_counts",
        version=2,
        code="isogloss.model.steps.token_counts",
        words=lambda w: counted(w) or "pieces",
        homographs=study.homographs,
        job=keys.job,
    log: "results/logs/token_counts/{model}/{language}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)
    shell: keys.RUN


rule relation_tokens:
    """One relation's words in one language as tokens, with their rows."""
    input:
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        whitening="results/cache/models/{model}/whitening.safetensors",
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
        due=keys.due(),
    output:
        first="results/cache/models/{model}/languages/{language}/{relation}/first.tsv",
        second="results/cache/models/{model}/languages/{language}/{relation}/second.tsv",
        pairs="results/cache/models/{model}/languages/{language}/{relation}/pairs.tsv",
        rows="results/cache/models/{model}/languages/{language}/{relation}/rows.safetensors",
    params:
        step="relation_tokens",
        version=1,
        code="isogloss.model.steps.relation_tokens",
        language="{language}",
        written_in=lambda w: study.written_in(w.relation),
        homographs=study.homographs,
        seed=study.seed,
        same_word=lambda w: study.is_derived(w.relation),
        job=keys.job,
    log: "results/logs/relation_tokens/{model}/{language}/{relation}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)
    shell: keys.RUN


rule direction:
    """One concept's pairs, direction and leave-one-out projections."""
    input:
        random="results/cache/models/{model}/random.safetensors",
        first=lambda w: single_side(w, 0, "first"),
        second=lambda w: single_side(w, 1, "second"),
        rows=lambda w: language_files(
            w.model,
            [] if counted(w) else study.languages_of(w.concept),
            "rows.safetensors" if is_contrast(w.concept) else f"{w.concept}/rows.safetensors",
        ),
        counts=lambda w: language_files(w.model, ends(w.concept), "counts.tsv") if counted(w) else [],
        pieces=lambda w: language_files(w.model, ends(w.concept), "pieces.tsv") if counted(w) else [],
        sentences=lambda w: language_files(
            w.model, ends(w.concept) if is_equalised(w) else [], "sentence_tokens.safetensors"
        ),
        brought=lambda w: language_files(  # the English words of a user's list, for its contrast with English
            w.model,
            set(ends(w.concept)) - {ENGLISH} if ENGLISH in ends(w.concept) else [],
            "english_pieces.tsv" if counted(w) else "english.tsv",
        ),
        **COUNTED_ROWS,
        due=keys.due(),
    output:
        pairs="results/cache/models/{model}/concepts/{concept}/pairs.tsv",
        candidates="results/cache/models/{model}/concepts/{concept}/candidates.tsv",
        direction="results/cache/models/{model}/concepts/{concept}/direction.safetensors",
        differences="results/cache/models/{model}/concepts/{concept}/differences.safetensors",
    params:
        step="direction",
        version=1,
        code="isogloss.model.steps.direction",
        concept="{concept}",
        words=counted,
        homographs=study.homographs,
        seed=study.seed,
        drop_cognates=lambda w: study.drop_cognates if is_contrast(w.concept) else None,
        min_pairs=study.min_pairs,
        same_word=lambda w: study.is_derived(w.concept),
        job=keys.job,
    log: "results/logs/direction/{model}/{concept}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("directions")
    resources: **needs.cpu(costs.pairs)
    shell: keys.RUN
