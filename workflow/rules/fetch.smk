"""Needs the config, the user's files and the network. Makes normalised data.

Compute nodes often have no network, so these run on the submit host. What no job makes is given as `files`,
not under `input:`, where Snakemake would trip on a brace in a name or on a date in the future.
"""

from isogloss.data.files.progress import WITH_PROGRESS
from isogloss.data.public.sources import NTREX_SENTENCES


rule fetch_wikipedia:
    """A sample of one language's Wikipedia."""
    input:
        due=keys.due(),
    output:
        wikipedia="results/cache/languages/{language}/wikipedia.txt",
    params:
        step="fetch_wikipedia",
        version=2,
        code="isogloss.data.steps.fetch_wikipedia",
        language="{language}",
        edition=lambda w: wikipedia_edition(w.language),
        sample_size=study.contexts_per_language,
        seed=study.seed,
        files=lambda w: sources.wikipedia_files(study, w.language),
        options={"mirror": sources.mirror(study)},
        job=keys.job,
    log: "results/logs/fetch_wikipedia/{language}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule fetch_wikipedia_text:
    """A sample as large as NTREX, to count tokens in. Apart, so that `words` changes no context."""
    input:
        due=keys.due(),
    output:
        wikipedia="results/cache/languages/{language}/wikipedia_text.txt",
    params:
        step="fetch_wikipedia_text",
        version=1,
        code="isogloss.data.steps.fetch_wikipedia",
        language="{language}",
        edition=lambda w: wikipedia_edition(w.language),
        sample_size=NTREX_SENTENCES,
        seed=study.seed,
        files=lambda w: sources.wikipedia_files(study, w.language),
        options={"mirror": sources.mirror(study)},
        job=keys.job,
    log: "results/logs/fetch_wikipedia_text/{language}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule lexicon:
    """One language's words, by meaning."""
    input:
        due=keys.due(),
    output:
        lexicon="results/cache/languages/{language}/lexicon.tsv",
        english="results/cache/languages/{language}/english.tsv",
        translations="results/cache/languages/{language}/translations.tsv",
    params:
        step="lexicon",
        version=2,
        code="isogloss.data.steps.lexicon",
        language="{language}",
        source=lambda w: origin(study, "lexicon", w.language).source,
        pin=lambda w: origin(study, "lexicon", w.language).pin,
        english_pin=lambda w: sources.if_own_file(study, "lexicon", w.language, sources.english_pin(study)),
        encoding=lambda w: sources.encoding(study, "lexicon", w.language),
        columns=lambda w: sources.columns(study, "lexicon", w.language),
        column_names=lambda w: sources.if_own_file(study, "lexicon", w.language, column_names(w.language)),
        files=lambda w: sources.lexicon_files(study, w.language),
        options={"mirror": sources.mirror(study)},
        job=keys.job,
    log: "results/logs/lexicon/{language}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule contexts:
    """One language's sentences, sampled and cut."""
    input:
        file=lambda w: from_wikipedia(w, "wikipedia.txt"),
        due=keys.due(),
    output:
        contexts="results/cache/languages/{language}/contexts.tsv",
    params:
        step="contexts",
        version=2,
        code="isogloss.data.steps.contexts",
        language="{language}",
        source=lambda w: origin(study, "contexts", w.language).source,
        pin=lambda w: origin(study, "contexts", w.language).pin,
        encoding=lambda w: sources.encoding(study, "contexts", w.language),
        column=lambda w: sources.columns(study, "contexts", w.language),
        sample_size=study.contexts_per_language,
        seed=study.seed,
        files=lambda w: sources.context_files(study, w.language),
        options={"mirror": sources.mirror(study)},
        job=keys.job,
    log: "results/logs/contexts/{language}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: WITH_PROGRESS + keys.RUN


rule text:
    """The training-fold sentences of one language's whole text source."""
    input:
        file=lambda w: from_wikipedia(w, "wikipedia_text.txt"),
        due=keys.due(),
    output:
        text="results/cache/languages/{language}/text.txt",
    params:
        step="text",
        version=1,
        code="isogloss.data.steps.text",
        most=study.text_sentences,
        source=lambda w: origin(study, "contexts", w.language).source,
        pin=lambda w: origin(study, "contexts", w.language).pin,
        encoding=lambda w: sources.encoding(study, "contexts", w.language),
        column=lambda w: sources.columns(study, "contexts", w.language),
        seed=study.seed,
        files=lambda w: sources.context_files(study, w.language),
        options={"mirror": sources.mirror(study)},
        job=keys.job,
    log: "results/logs/text/{language}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: WITH_PROGRESS + keys.RUN


rule relation:
    """One relation's words, with their meanings."""
    input:
        translations=own_translations,
        due=keys.due(),
    output:
        relation="results/cache/relations/{relation}/relation.tsv",
    params:
        step="relation",
        version=2,
        code="isogloss.data.steps.relation",
        relation="{relation}",
        written_in=lambda w: study.written_in(w.relation),
        encoding=lambda w: study.named_relations[w.relation].encoding,
        columns=lambda w: study.named_relations[w.relation].columns,
        english_pin=lambda w: None if study.named_relations[w.relation].is_bundled else sources.english_pin(study),
        files=lambda w: sources.relation_files(study, w.relation),
        options=lambda w: sources.relation_options(study, w.relation),
        job=keys.job,
    log: "results/logs/relation/{relation}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule reference_table:
    """The similarities between the languages that are in a contrast."""
    input:
        lexicon=expand("results/cache/languages/{language}/lexicon.tsv", language=study.paired_codes),
        due=keys.due(),
    output:
        references="results/summary/references.tsv",
    params:
        step="reference_table",
        version=1,
        code="isogloss.data.steps.reference_table",
        codes=sources.codes_by_name(study),
        encodings={name: table.encoding for name, table in study.named_similarities.items()},
        files=sources.similarity_files(study),
        job=keys.job,
    log: "results/logs/reference_table.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN
