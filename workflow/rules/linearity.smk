"""Needs each concept's pairs and direction. Makes their scores, beside random differences and sign flips."""


rule language_placebo:
    """One language beside enciphered versions of itself."""
    input:
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        whitening="results/cache/models/{model}/whitening.safetensors",
        lexicon=lambda w: [] if counted(w) == "text" else f"results/cache/languages/{w.language}/lexicon.tsv",
        text=lambda w: f"results/cache/languages/{w.language}/text.txt" if counted(w) == "text" else [],
        due=keys.due(),
    output:
        placebo="results/cache/models/{model}/languages/{language}/placebo.tsv",
    params:
        step="language_placebo",
        version=1,
        code="isogloss.analyses.linearity.language_placebo",
        words=lambda w: counted(w) or "pieces",
        homographs=study.homographs,
        seed=study.seed,
        job=keys.job,
    log: "results/logs/language_placebo/{model}/{language}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("tokens")
    resources: **needs.cpu(costs.placebo)
    shell: keys.RUN


rule contrast_placebo:
    """One contrast of counted tokens, enciphered, and with sentences swapped between its two texts."""
    input:
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        whitening="results/cache/models/{model}/whitening.safetensors",
        candidates="results/cache/models/{model}/concepts/{contrast}/candidates.tsv",
        text=lambda w: expand("results/cache/languages/{language}/text.txt", language=texts_of(w)),
        sentences=lambda w: language_files(w.model, texts_of(w), "sentence_tokens.safetensors"),
        due=keys.due(),
    output:
        placebo="results/cache/models/{model}/concepts/{contrast}/placebo.tsv",
    params:
        step="contrast_placebo",
        version=1,
        code="isogloss.analyses.linearity.contrast_placebo",
        words=counted,
        equalised=lambda w: bool(texts_of(w)) and not sources.are_parallel(study, texts_of(w)),
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/contrast_placebo/{model}/{contrast}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("directions")
    resources: **needs.cpu(costs.placebo)
    shell: keys.RUN


rule linearity_tables:
    """Pairs, losses and linearity."""
    input:
        pairs=expand("results/cache/models/{{model}}/concepts/{concept}/pairs.tsv", concept=study.concepts),
        candidates=expand(
            "results/cache/models/{{model}}/concepts/{concept}/candidates.tsv", concept=study.concepts
        ),
        direction=expand(
            "results/cache/models/{{model}}/concepts/{concept}/direction.safetensors", concept=study.concepts
        ),
        differences=expand(
            "results/cache/models/{{model}}/concepts/{concept}/differences.safetensors",
            concept=study.concepts,
        ),
        language_placebo=lambda w: language_files(w.model, study.codes, "placebo.tsv"),
        contrast_placebo=lambda w: expand(
            f"results/cache/models/{w.model}/concepts/{{contrast}}/placebo.tsv",
            contrast=study.contrasts if counted(w) else [],
        ),
        random="results/cache/models/{model}/random.safetensors",
        unembedding="results/cache/models/{model}/unembedding.safetensors",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        whitening="results/cache/models/{model}/whitening.safetensors",
        due=keys.due(),
    output:
        pairs="results/models/{model}/tables/pairs.tsv",
        linearity="results/models/{model}/tables/linearity.tsv",
        spelling="results/models/{model}/tables/spelling.tsv",
        projections="results/models/{model}/tables/projections.tsv",
        meanings="results/models/{model}/tables/meanings.tsv",
        coverage="results/models/{model}/tables/coverage.tsv",
    params:
        step="linearity_tables",
        version=4,
        code="isogloss.analyses.linearity.tables",
        words=counted,
        drop_cognates=study.drop_cognates,
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/linearity_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.overlap)
    shell: keys.RUN


rule coverage_figure:
    """Pairs kept and lost."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        coverage="results/models/{model}/tables/coverage.tsv",
        linearity="results/models/{model}/tables/linearity.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/coverage", "linearity", "coverage_figure"),
    params:
        step="coverage_figure",
        version=4,
        code="isogloss.analyses.linearity.coverage_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/coverage_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule linearity_figure:
    """The paper's Figure 1."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        linearity="results/models/{model}/tables/linearity.tsv",
        projections="results/models/{model}/tables/projections.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/linearity", "linearity", "linearity_figure"),
    params:
        step="linearity_figure",
        version=4,
        code="isogloss.analyses.linearity.linearity_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/linearity_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule stability_figure:
    """Held-out estimates beside sign flips."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        linearity="results/models/{model}/tables/linearity.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/stability", "linearity", "stability_figure"),
    params:
        step="stability_figure",
        version=5,
        code="isogloss.analyses.linearity.stability_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/stability_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule linearity:
    """Is each concept a linear direction?"""
    input:
        tables=model_tables(study, "pairs", "linearity", "spelling", "projections", "coverage", "meanings"),
        figures=model_figures(study, "coverage", "linearity", "stability"),
        headlines=model_tables(study, "linearity", "spelling"),
