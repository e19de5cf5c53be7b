"""Needs the model, directions and states by layer. Makes text under each push, and its scores."""

from isogloss.bundle import contexts

ENCODER = study.generation.encoder


rule chat_template:
    """What a chat model's template writes round a question."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        due=keys.due(refetch="results/cache/models/{model}/refetched.json"),
    output:
        chat="results/cache/models/{model}/generation/chat.json",
    params:
        step="chat_template",
        version=1,
        code="isogloss.model.steps.chat_template",
        chat=lambda w: study.models[w.model].chat,
        files=lambda w: model_sources.template_files(study, w.model),
        job=keys.job,
    log: "results/logs/chat_template/{model}.log"
    conda: "../../envs/torch.yaml"
    localrule: True
    resources: **needs.local(costs.vocabulary)
    shell: keys.RUN


rule fetch_encoder:
    """The sentence encoder's files, for a model that generates text."""
    input:
        vocabulary="results/cache/models/{model}/vocabulary.json",
        due=keys.due(),
    output:
        encoder="results/cache/models/{model}/generation/encoder.json",
    params:
        step="fetch_encoder",
        version=1,
        code="isogloss.analyses.generation.fetch_encoder",
        source=ENCODER and str(local_folder(ENCODER) or ENCODER.source),
        revision=ENCODER and ENCODER.revision,
        local=ENCODER and local_folder(ENCODER) is not None,
        files=model_sources.encoder_files(study),
        options={"is_default": ENCODER and ENCODER.source == DEFAULT_ENCODER and not ENCODER.revision},
        job=keys.job,
    log: "results/logs/fetch_encoder/{model}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule generation_prompts:
    """The questions that a model is asked in one language, or the texts that it continues."""
    input:
        chat="results/cache/models/{model}/generation/chat.json",
        contexts="results/cache/languages/{language}/contexts.tsv",
        due=keys.due(),
    output:
        prompts="results/cache/models/{model}/languages/{language}/prompts.tsv",
    params:
        step="generation_prompts",
        version=1,
        code="isogloss.analyses.generation.prompts",
        prompts=study.generation.prompts,
        training_prompts=study.generation.training_prompts or study.generation.prompts,
        encoding=lambda w: getattr(sources.own_questions(study, w.language), "encoding", None),
        column=lambda w: getattr(sources.own_questions(study, w.language), "columns", None),
        seed=study.seed,
        files=lambda w: sources.question_files(study, w.language),
        job=keys.job,
    log: "results/logs/generation_prompts/{model}/{language}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule reference_sentences:
    """Whole sentences of one language, to try the judges on."""
    input:
        file=lambda w: from_wikipedia(w, "wikipedia.txt"),
        due=keys.due(),
    output:
        sentences="results/cache/languages/{language}/reference_sentences.tsv",
    params:
        step="reference_sentences",
        version=1,
        code="isogloss.analyses.generation.reference_sentences",
        source=lambda w: origin(study, "contexts", w.language).source,
        pin=lambda w: origin(study, "contexts", w.language).pin,
        encoding=lambda w: sources.encoding(study, "contexts", w.language),
        column=lambda w: sources.columns(study, "contexts", w.language),
        seed=study.seed,
        files=lambda w: sources.context_files(study, w.language),
        options={"mirror": sources.mirror(study)},
        job=keys.job,
    log: "results/logs/reference_sentences/{language}.log"
    conda: "../../envs/fetch.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule generation_references:
    """How many tokens one contrast's answers may have, and fluent sentences cut to that length."""
    input:
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        sentences=lambda w: expand(
            "results/cache/languages/{language}/reference_sentences.tsv", language=ends(w.contrast)
        ),
        prompts=lambda w: language_files(w.model, study.generated.get(w.contrast, []), "prompts.tsv"),
        due=keys.due(),
    output:
        budget="results/cache/models/{model}/generation/{contrast}/budget.json",
        references="results/cache/models/{model}/generation/{contrast}/references.tsv",
    params:
        step="generation_references",
        version=1,
        code="isogloss.analyses.generation.references",
        contrast="{contrast}",
        new_tokens=study.generation.new_tokens,
        parallel=lambda w: sources.are_parallel(study, ends(w.contrast)),
        files={"english": contexts(ENGLISH)},
        job=keys.job,
    log: "results/logs/generation_references/{model}/{contrast}.log"
    conda: "../../envs/numeric.yaml"
    localrule: True
    resources: **needs.local()
    shell: keys.RUN


rule generation_texts:
    """One contrast's continuations, by each method."""
    input:
        checkpoint="results/cache/models/{model}/checkpoint.json",
        tokenizer="results/cache/models/{model}/tokenizer.json",
        vocabulary="results/cache/models/{model}/vocabulary.json",
        whitening="results/cache/models/{model}/whitening.safetensors",
        direction="results/cache/models/{model}/concepts/{contrast}/direction.safetensors",
        pairs="results/cache/models/{model}/concepts/{contrast}/pairs.tsv",
        differences="results/cache/models/{model}/concepts/{contrast}/differences.safetensors",
        layers=lambda w: language_files(w.model, ends(w.contrast), "layers.safetensors"),
        chat="results/cache/models/{model}/generation/chat.json",
        prompts=lambda w: language_files(w.model, study.generated.get(w.contrast, []), "prompts.tsv"),
        budget="results/cache/models/{model}/generation/{contrast}/budget.json",
        due=keys.due(refetch="results/cache/models/{model}/refetched.json"),
    output:
        texts="results/cache/models/{model}/generation/{contrast}/texts.tsv",
    params:
        step="generation",
        version=3,
        code="isogloss.analyses.generation.texts",
        contrast="{contrast}",
        sources=lambda w: study.generated.get(w.contrast, []),
        names=lambda w: {code: english_name(code) for code in ends(w.contrast)},
        new_tokens=study.generation.new_tokens,
        final_alphas=sorted(set(map(float, study.generation.final_alphas))),
        residual_alphas=sorted(set(map(float, study.generation.residual_alphas))),
        depths=sorted(set(map(float, study.generation.depths))),
        variations=sorted(set(study.generation.variations)),
        seed=study.seed,
        precision=lambda w: study.models[w.model].precision,
        options=needs.device,
        job=keys.job,
    log: "results/logs/generation/{model}/{contrast}.log"
    conda: "../../envs/torch.yaml"
    group: needs.group("sweeps", apart="texts")
    threads: needs.threads
    resources: **needs.gpu(costs.generation)
    shell: keys.RUN


rule generation_meanings:
    """Whether each of one contrast's texts is still about its prompt."""
    input:
        texts="results/cache/models/{model}/generation/{contrast}/texts.tsv",
        references="results/cache/models/{model}/generation/{contrast}/references.tsv",
        encoder="results/cache/models/{model}/generation/encoder.json",
        due=keys.due(),
    output:
        meanings="results/cache/models/{model}/generation/{contrast}/meanings.tsv",
        reference_meanings="results/cache/models/{model}/generation/{contrast}/reference_meanings.tsv",
    params:
        step="generation_meanings",
        version=2,
        code="isogloss.analyses.generation.meaning",
        covered=lambda w: ENCODER and all(map(ENCODER.covers, ends(w.contrast))),
        job=keys.job,
    log: "results/logs/generation_meanings/{model}/{contrast}.log"
    conda: "../../envs/torch.yaml"
    localrule: True
    resources: **needs.local(costs.vocabulary)
    shell: keys.RUN


rule generation_tables:
    """The verdicts on each generated text, and each setting's scores."""
    input:
        **{
            Path(name).stem: expand(
                f"results/cache/models/{{{{model}}}}/generation/{{contrast}}/{name}", contrast=list(study.generated)
            )
            for name in ("texts.tsv", "meanings.tsv", "references.tsv", "reference_meanings.tsv", "budget.json")
        },
        due=keys.due(),
    output:
        generation="results/models/{model}/tables/generation.tsv",
        generated_texts="results/models/{model}/tables/generated_texts.tsv",
        reference_texts="results/models/{model}/tables/reference_texts.tsv",
    params:
        step="generation_tables",
        version=3,
        code="isogloss.analyses.generation.tables",
        seed=study.seed,
        resamples=study.resamples,
        job=keys.job,
    log: "results/logs/generation_tables/{model}.log"
    conda: "../../envs/numeric.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule generation_figure:
    """What each push does to generated text."""
    input:
        languages="results/models/{model}/tables/languages.tsv",
        concepts="results/models/{model}/tables/concepts.tsv",
        generation="results/models/{model}/tables/generation.tsv",
        due=keys.due(),
    output:
        **drawn("results/models/{model}/figures/generation", "generation", "generation_figure"),
    params:
        step="generation_figure",
        version=5,
        code="isogloss.analyses.generation.generation_figure",
        look=LOOK,
        model="{model}",
        job=keys.job,
    log: "results/logs/generation_figure/{model}.log"
    conda: "../../envs/figures.yaml"
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)
    shell: keys.RUN


rule generation:
    """Does a push change the language of generated text?"""
    input:
        tables=model_tables(study, "generation", "generated_texts", "reference_texts"),
        figures=model_figures(study, "generation"),
        headlines=model_tables(study, "generation"),
