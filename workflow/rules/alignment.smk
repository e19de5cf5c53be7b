"""Needs the model and parallel text. Measures, by layer, how often a sentence retrieves its translation."""

from isogloss.analyses.alignment import corpora


use rule fetch_template as english_sentences with:
    """The English sentences of one parallel text, whether or not English is one of the study's languages."""
    output: sentences="results/cache/alignment/{corpus}/english_sentences.tsv"
    params:
        step="parallel_sentences",
        version=1,
        code="isogloss.analyses.alignment.parallel_sentences",
        source="{corpus}",
        english_pin=lambda w: corpora.english_pin(w.corpus),
        sample_size=study.alignment_sentences,
        seed=study.seed,
        files=lambda w: corpora.english_files(w.corpus),


use rule forward_template as english_states with:
    """The English sentences' mean hidden states, by layer."""
    input:
        **model_weights(),
        **of_model("tokenizer", "vocabulary"),
        english="results/cache/alignment/{corpus}/english_sentences.tsv",
    output: english_states="results/cache/models/{model}/alignment/{corpus}/english_states.safetensors"
    params: version=1
    resources: **needs.gpu(costs.alignment)


use rule fetch_template as parallel_sentences with:
    """One language's translations of the English sentences."""
    output: sentences="results/cache/languages/{language}/parallel_sentences.tsv"
    params:
        version=1,
        language="{language}",
        source=lambda w: corpora.corpus(study, w.language),
        pin=lambda w: origin(study, "contexts", w.language).pin,
        english_pin=lambda w: corpora.english_pin(corpora.corpus(study, w.language)),
        sample_size=study.alignment_sentences,
        seed=study.seed,
        files=lambda w: (
            sources.context_files(study, w.language) | corpora.english_files(corpora.corpus(study, w.language))
        ),


use rule forward_template as matches with:
    """Which of one language's sentences retrieve their English versions, at each layer."""
    input:
        **model_weights(),
        **of_model("tokenizer", "vocabulary"),
        sentences="results/cache/languages/{language}/parallel_sentences.tsv",
        english=lambda w: f"results/cache/alignment/{corpora.corpus(study, w.language)}/english_sentences.tsv",
        english_states=lambda w: (
            f"results/cache/models/{w.model}/alignment/{corpora.corpus(study, w.language)}/english_states.safetensors"
        ),
    output: **of_language("matches.safetensors")
    params: version=1
    # Not the group of `english_states`, which would join all languages into one submission.
    group: needs.group("sweeps", apart="texts")
    resources: **needs.gpu(costs.alignment)


use rule cpu_template as alignment_tables with:
    """Alignment with English, by language and layer."""
    input: **of_languages(corpora.compared(study), "matches.safetensors")
    output: **table_files("alignment", "alignment_languages")
    params:
        version=1,
        statuses=lambda _: {code: corpora.status(study, code) for code in study.codes},
        sources=lambda _: {code: corpora.corpus(study, code) for code in study.codes},
    resources: **needs.cpu()


use rule figure_template as alignment_figure with:
    input: **table_files("languages", "concepts", "alignment")
    output: **drawn("results/models/{model}/figures/alignment", "alignment", "alignment_figure")
    params: version=5
    resources: **needs.cpu()


rule alignment:
    """At which layers is meaning shared between languages?"""
    input:
        tables=model_tables(study, "alignment", "alignment_languages"),
        figures=model_figures(study, "alignment"),
        downloads=corpora.sentence_files(study),
