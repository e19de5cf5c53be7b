"""Needs the model and parallel text. Makes, for each layer, how often sentences find their English versions."""

from isogloss.analyses.alignment import corpora

# English is read once for each parallel text, whether or not it is one of the study's languages.
for corpus in corpora.PARALLEL:

    rule:
        """The English sentences of one parallel text."""
        name: f"english_sentences_{corpus}"
        input:
            due=keys.due(),
        output:
            sentences=f"results/cache/alignment/{corpus}/english_sentences.tsv",
        params:
            step="parallel_sentences",
            version=1,
            code="isogloss.analyses.alignment.sentences",
            source=corpus,
            english_pin=corpora.english_pin(corpus),
            sample_size=study.alignment_sentences,
            seed=study.seed,
            files=corpora.english_files(corpus),
            options={"mirror": sources.mirror(study)},
            job=keys.job,
        log: f"results/logs/english_sentences_{corpus}.log"
        conda: "../../envs/fetch.yaml"
        localrule: True
        resources: **needs.local()
        shell: keys.RUN

    rule:
        """Their mean states by layer."""
        name: f"english_states_{corpus}"
        input:
            checkpoint="results/cache/models/{model}/checkpoint.json",
            tokenizer="results/cache/models/{model}/tokenizer.json",
            vocabulary="results/cache/models/{model}/vocabulary.json",
            english=f"results/cache/alignment/{corpus}/english_sentences.tsv",
            due=keys.due(
                refetch="results/cache/models/{model}/refetched.json",
                after="results/cache/models/{model}/clearance.json",
            ),
        output:
            english_states=f"results/cache/models/{{model}}/alignment/{corpus}/english_states.safetensors",
        params:
            step="english_states",
            version=1,
            code="isogloss.analyses.alignment.english_states",
            precision=lambda w: study.models[w.model].precision,
            options=needs.device,
            job=keys.job,
        log: f"results/logs/english_states_{corpus}/{{model}}.log"
        conda: "../../envs/torch.yaml"
        group: needs.group("states", apart="passes")
        threads: needs.threads
        resources: **needs.gpu(costs.alignment)
        shell: keys.RUN


rule parallel_sentences:
    """The same sentences in one language."""
    input:
        due=keys.due(),
    output:
        sentences="results/cache/languages/{language}/parallel_sentences.tsv",
    params:
        step="parallel_sentences",
        version=1,
        code="isogloss.analyses.alignment.sentences",
        language="{language}",
        source=lambda w: corpora.corpus(study, w.language),
        pin=lambda w: origin(study, "contexts", w.language).pin,
        english_pin=lambda w: corpora.english_pin(corpora.corpus(study, w.language)),
        sample_size=study.alignment_sentences,
        seed=study.seed,
        files=lambda w: (
            sources.context_files(study, w.language) | corpora.english_files(corpora.corpus(study, w.language))
        ),
        options={"mirror": sources.mirror(study)},
        job=keys.job,
    log: "results/logs/parallel_sentences/{language}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule matches:
    """Which of one language's sentences find their English versions, at each layer."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        sentences="results/cache/languages/{language}/parallel_sentences.tsv",
        english=lambda w: f"results/cache/alignment/{corpora.corpus(study, w.language)}/english_sentences.tsv",
        english_states=lambda w: (
            f"results/cache/models/{w.model}/alignment/{corpora.corpus(study, w.language)}/english_states.safetensors"
        ),
        due=keys.due(
            refetch="results/cache/models/{model}/refetched.json",
            after="results/cache/models/{model}/clearance.json",
        ),
    output:
        matches="results/cache/models/{model}/languages/{language}/matches.safetensors",
    params:
        step="matches",
        version=1,
        code="isogloss.analyses.alignment.matches",
        precision=lambda w: study.models[w.model].precision,
        options=needs.device,
        job=keys.job,
    log: "results/logs/matches/{model}/{language}.log"
    conda: "../../envs/torch.yaml"
    # Not English's group, through which all languages would be joined into one submission.
    group: needs.group("sweeps", apart="texts")
    threads: needs.threads
    resources: **needs.gpu(costs.alignment)
    shell: keys.RUN


rule alignment_tables:
    """Alignment with English, by language and layer."""
    input:
        matches=expand(
            "results/cache/models/{{model}}/languages/{language}/matches.safetensors",
            language=corpora.compared(study),
        ),
        due=keys.due(),
    output:
        alignment="results/models/{model}/tables/alignment.tsv",
        alignment_languages="results/models/{model}/tables/alignment_languages.tsv",
    params:
        step="alignment_tables",
        version=1,
        code="isogloss.analyses.alignment.tables",
        statuses=lambda _: {code: corpora.status(study, code) for code in study.codes},
        sources=lambda _: {code: corpora.corpus(study, code) for code in study.codes},
        job=keys.job,
    log: "results/logs/alignment_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu()
    shell: keys.RUN


rule alignment_figure:
    """Alignment with English, by language and layer."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        alignment="results/models/{model}/tables/alignment.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/alignment", "alignment", "alignment_figure"),
    params:
        step="alignment_figure",
        version=4,
        code="isogloss.analyses.alignment.alignment_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/alignment_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu()
    shell: keys.RUN


rule alignment:
    """At which layers is meaning shared between languages?"""
    input:
        tables=model_tables(study, "alignment", "alignment_languages"),
        figures=model_figures(study, "alignment"),
        headlines=model_tables(study, "alignment", "alignment_languages"),
