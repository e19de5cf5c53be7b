"""Needs the sweeps' normalisers, and every language's tokens. Makes which languages each push moves."""


rule leakage_tables:
    """Which languages each push moves."""
    input:
        normalisers=expand(
            "results/cache/models/{{model}}/concepts/{concept}/normalisers.safetensors",
            concept=study.concepts,
        ),
        pairs=expand("results/cache/models/{{model}}/concepts/{concept}/pairs.tsv", concept=study.concepts),
        states=expand(
            "results/cache/models/{{model}}/languages/{language}/states.safetensors",
            language=steered_languages(study),
        ),
        logits=lambda w: language_files(w.model, steered_languages(study), "logits.safetensors"),
        random="results/models/{model}/tables/leakage_random.tsv",
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        whitening="results/cache/models/{model}/whitening.safetensors",
        **OWN_TOKENS,
        due=keys.due(),
    output:
        leakage="results/models/{model}/tables/leakage.tsv",
        leakage_fit="results/models/{model}/tables/leakage_fit.tsv",
        leaks="results/models/{model}/tables/leaks.tsv",
    params:
        step="leakage_tables",
        version=2,
        code="isogloss.analyses.leakage.tables",
        languages=sources.named_languages(study),
        scripts=sorted({script for code in study.codes for script in unicode_scripts(code)}),
        words=counted,
        homographs=study.homographs,
        drop_cognates=study.drop_cognates,
        min_tokens=study.min_pairs,
        seed=study.seed,
        job=keys.job,
    log: "results/logs/leakage_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.other_pushes)
    shell: keys.RUN


rule sparing_table:
    """How much leakage a corrected push removes, and what it costs the target."""
    input:
        normalisers=expand(
            "results/cache/models/{{model}}/concepts/{concept}/normalisers.safetensors",
            concept=study.contrasts,
        ),
        pairs=expand("results/cache/models/{{model}}/concepts/{concept}/pairs.tsv", concept=study.contrasts),
        states=lambda w: language_files(w.model, study.paired_codes, "states.safetensors"),
        logits=lambda w: language_files(w.model, study.paired_codes, "logits.safetensors"),
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        whitening="results/cache/models/{model}/whitening.safetensors",
        **OWN_TOKENS,
        due=keys.due(),
    output:
        sparing="results/models/{model}/tables/sparing.tsv",
    params:
        step="sparing_table",
        version=2,
        code="isogloss.analyses.leakage.sparing_table",
        words=counted,
        homographs=study.homographs,
        drop_cognates=study.drop_cognates,
        seed=study.seed,
        job=keys.job,
    log: "results/logs/sparing_table/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.other_pushes)
    shell: keys.RUN


rule random_push_table:
    """How far random pushes move each language: the baseline for leakage."""
    input:
        states=lambda w: language_files(w.model, study.paired_codes, "states.safetensors"),
        logits=lambda w: language_files(w.model, study.paired_codes, "logits.safetensors"),
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        whitening="results/cache/models/{model}/whitening.safetensors",
        **OWN_TOKENS,
        due=keys.due(),
    output:
        leakage_random="results/models/{model}/tables/leakage_random.tsv",
    params:
        step="random_push_table",
        version=2,
        code="isogloss.analyses.leakage.random_table",
        alpha=float(max(study.steering.alphas)),
        words=counted,
        homographs=study.homographs,
        drop_cognates=study.drop_cognates,
        seed=study.seed,
        job=keys.job,
    log: "results/logs/random_push_table/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.other_pushes)
    shell: keys.RUN


rule leakage_figure:
    """Which languages each push moves."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        leakage="results/models/{model}/tables/leakage.tsv",
        leakage_fit="results/models/{model}/tables/leakage_fit.tsv",
        leakage_random="results/models/{model}/tables/leakage_random.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/leakage", "leakage", "leakage_figure"),
    params:
        step="leakage_figure",
        version=5,
        code="isogloss.analyses.leakage.leakage_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/leakage_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule leakage:
    """Which other languages move when one is steered? The verdict also reads `steering` and `linearity`."""
    input:
        tables=model_tables(
            study, "leakage", "leaks", "leakage_fit", "leakage_random", "sparing", "steering", "linearity"
        ),
        figures=model_figures(study, "leakage"),
        headlines=model_tables(study, "leaks", "leakage_fit"),
