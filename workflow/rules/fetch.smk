"""Needs the config, the user's files and the network. Makes normalised data.

Files that no job makes go under the param `files`, not under `input:`, where Snakemake would fail on a brace
in a name or a date in the future.
"""

from isogloss.data.public.sources import NTREX_SENTENCES, wikipedia_edition


use rule fetch_template as fetch_wikipedia with:
    """A sample of one language's Wikipedia."""
    output: wikipedia="results/cache/languages/{language}/wikipedia.txt"
    params:
        version=2,
        language="{language}",
        edition=lambda w: wikipedia_edition(w.language),
        sample_size=study.contexts_per_language,
        seed=study.seed,
        files=lambda w: sources.wikipedia_files(study, w.language),


use rule fetch_wikipedia as fetch_wikipedia_text with:
    """A sample as large as NTREX, to count tokens in. It is separate, so that `words` changes no context."""
    output: wikipedia="results/cache/languages/{language}/wikipedia_text.txt"
    params:
        version=1,
        code="isogloss.data.steps.fetch_wikipedia",
        sample_size=NTREX_SENTENCES,


use rule fetch_template as lexicon with:
    """One language's words, by meaning."""
    output:
        lexicon="results/cache/languages/{language}/lexicon.tsv",
        english="results/cache/languages/{language}/english.tsv",
        translations="results/cache/languages/{language}/translations.tsv",
    params:
        version=3,
        language="{language}",
        source=lambda w: origin(study, "lexicon", w.language).source,
        pin=lambda w: origin(study, "lexicon", w.language).pin,
        english_pin=lambda w: sources.if_own_file(study, "lexicon", w.language, sources.english_pin(study)),
        encoding=lambda w: sources.encoding(study, "lexicon", w.language),
        columns=lambda w: sources.columns(study, "lexicon", w.language),
        files=lambda w: sources.lexicon_files(study, w.language),


use rule fetch_template as contexts with:
    """One language's sentences, sampled and cut."""
    input: file=from_wikipedia("wikipedia.txt")
    output: contexts="results/cache/languages/{language}/contexts.tsv"
    params:
        version=3,
        language="{language}",
        sample_size=study.contexts_per_language,
        **SENTENCE_SOURCE,


use rule fetch_template as text with:
    """The training-fold sentences of one language's whole text source."""
    input: file=from_wikipedia("wikipedia_text.txt")
    output: text="results/cache/languages/{language}/text.txt"
    params:
        version=2,
        most=study.text_sentences,
        **SENTENCE_SOURCE,


use rule fetch_template as relation with:
    """One relation's words, with their meanings."""
    input:
        translations=lambda w: (
            f"results/cache/languages/{code}/translations.tsv" if (code := study.written_in(w.relation)) else []
        ),
    output: relation="results/cache/relations/{relation}/relation.tsv"
    params:
        version=3,
        relation="{relation}",
        written_in=lambda w: study.written_in(w.relation),
        encoding=lambda w: study.named_relations[w.relation].encoding,
        columns=lambda w: study.named_relations[w.relation].columns,
        english_pin=lambda w: None if study.named_relations[w.relation].is_bundled else sources.english_pin(study),
        files=lambda w: sources.relation_files(study, w.relation),
        options=lambda w: sources.relation_options(study, w.relation),


use rule fetch_template as reference_table with:
    """Reference similarities, such as shared cognates, between the languages that are in a pair."""
    input: lexicon=data_files(study.paired_codes, "lexicon.tsv")
    output: references="results/summary/references.tsv"
    params:
        version=2,
        codes=sources.codes_by_name(study),
        encodings={name: table.encoding for name, table in study.named_similarities.items()},
        files=sources.similarity_files(study),
