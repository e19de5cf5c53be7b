"""Needs the model, directions and hidden states. Makes text under each steering method, and its scores."""

from isogloss import bundle
from isogloss.languages import english_name
from isogloss.study.sections import DEFAULT_ENCODER

ENCODER = study.generation.encoder


use rule local_torch_template as chat_template with:
    """The text that a chat model's template puts around a question."""
    input:
        **model_weights(after=None, download="fetched_headers"),
        **of_model("vocabulary"),
    output: chat="results/cache/models/{model}/generation/chat.json"
    params:
        version=3,
        chat=lambda w: study.all_models[w.model].chat,
        files=lambda w: model_sources.template_files(study, w.model),


use rule fetch_template as fetch_encoder with:
    """The sentence encoder's files, for a model that generates text."""
    input: **of_model("vocabulary")
    output: encoder="results/cache/models/{model}/generation/encoder.json"
    params:
        version=1,
        source=ENCODER and str(local_folder(ENCODER) or ENCODER.source),
        revision=ENCODER and ENCODER.revision,
        local=ENCODER and local_folder(ENCODER) is not None,
        files=model_sources.encoder_files(study),
        options={"is_default": ENCODER and ENCODER.source == DEFAULT_ENCODER and not ENCODER.revision},


use rule fetch_template as generation_prompts with:
    """The questions that a model is asked in one language, or the texts that it continues."""
    input:
        chat="results/cache/models/{model}/generation/chat.json",
        contexts="results/cache/languages/{language}/contexts.tsv",
    output: **of_language("prompts.tsv")
    params:
        version=2,
        prompts=study.generation.prompts,
        training_prompts=study.generation.training_prompts or study.generation.prompts,
        encoding=lambda w: getattr(sources.own_questions(study, w.language), "encoding", None),
        column=lambda w: getattr(sources.own_questions(study, w.language), "columns", None),
        seed=study.seed,
        files=lambda w: sources.question_files(study, w.language),


use rule fetch_template as reference_sentences with:
    """Fluent sentences of one language, on which the automatic judges are validated."""
    input: file=from_wikipedia("wikipedia.txt")
    output: sentences="results/cache/languages/{language}/reference_sentences.tsv"
    params:
        version=2,
        **SENTENCE_SOURCE,


use rule local_template as generation_references with:
    """The token budget for one language pair's answers, and fluent sentences cut to that length."""
    input:
        **of_model("tokenizer", "vocabulary"),
        sentences=lambda w: data_files(ends(w.contrast), "reference_sentences.tsv"),
        prompts=lambda w: language_files(w.model, study.generated.get(w.contrast, []), "prompts.tsv"),
    output:
        budget="results/cache/models/{model}/generation/{contrast}/budget.json",
        references="results/cache/models/{model}/generation/{contrast}/references.tsv",
    params:
        version=1,
        contrast="{contrast}",
        new_tokens=study.generation.new_tokens,
        parallel=lambda w: sources.are_parallel(study, ends(w.contrast)),
        files={"english": bundle.contexts(ENGLISH)},


use rule forward_template as generation_texts with:
    """One language pair's generated texts, for each steering method and setting."""
    input:
        **model_weights(after=None),
        **of_model("tokenizer", "vocabulary", "whitening"),
        **of_concept("contrast", "direction.safetensors", "pairs.tsv", "differences.safetensors"),
        layers=lambda w: language_files(w.model, ends(w.contrast), "layers.safetensors"),
        chat="results/cache/models/{model}/generation/chat.json",
        prompts=lambda w: language_files(w.model, study.generated.get(w.contrast, []), "prompts.tsv"),
        budget="results/cache/models/{model}/generation/{contrast}/budget.json",
    output: texts="results/cache/models/{model}/generation/{contrast}/texts.tsv"
    params:
        step="generation",  # the rule cannot have that name, which is the target's
        version=3,
        contrast="{contrast}",
        sources=lambda w: study.generated.get(w.contrast, []),
        names=lambda w: {code: english_name(code) for code in ends(w.contrast)},
        new_tokens=study.generation.new_tokens,
        reasoning_tokens=lambda w: study.all_models[w.model].reasoning_tokens,
        final_alphas=sorted(set(map(float, study.generation.final_alphas))),
        residual_alphas=sorted(set(map(float, study.generation.residual_alphas))),
        depths=sorted(set(map(float, study.generation.depths))),
        variations=sorted(set(study.generation.variations)),
        seed=study.seed,
    group: needs.group("sweeps", apart="texts")
    resources: **needs.gpu(costs.generation)


use rule local_torch_template as generation_meanings with:
    """Whether each of one language pair's texts is still about its prompt."""
    input:
        texts="results/cache/models/{model}/generation/{contrast}/texts.tsv",
        references="results/cache/models/{model}/generation/{contrast}/references.tsv",
        encoder="results/cache/models/{model}/generation/encoder.json",
    output:
        meanings="results/cache/models/{model}/generation/{contrast}/meanings.tsv",
        reference_meanings="results/cache/models/{model}/generation/{contrast}/reference_meanings.tsv",
    params:
        version=2,
        covered=lambda w: ENCODER and all(map(ENCODER.covers, ends(w.contrast))),


use rule cpu_template as generation_tables with:
    """The verdicts on each generated text, and each setting's scores."""
    input:
        **{
            Path(file).stem: [f"results/cache/models/{{model}}/generation/{each}/{file}" for each in study.generated]
            for file in ("texts.tsv", "meanings.tsv", "references.tsv", "reference_meanings.tsv", "budget.json")
        },
    output: **table_files("generation", "generated_texts", "reference_texts")
    params:
        version=4,
        seed=study.seed,
        resamples=study.resamples,


use rule figure_template as generation_figure with:
    input: **table_files("languages", "concepts", "generation")
    output: **drawn("results/models/{model}/figures/generation", "generation", "generation_figure")
    params: version=6


rule generation:
    """Does steering change the language of generated text?"""
    input:
        tables=model_tables(study, "generation", "generated_texts", "reference_texts"),
        figures=model_figures(study, "generation"),
        downloads=[
            *data_files(study.generated_codes, "reference_sentences.tsv"),
            *generation_downloads("chat"),
            *generation_downloads("encoder"),
        ],
