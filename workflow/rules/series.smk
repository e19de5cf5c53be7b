"""Needs each checkpoint's whitening and headlines, and each language's text. Makes a series' results.

Here a step is a training step. A checkpoint's jobs never read another checkpoint, so a new one costs only its
own jobs and the light summaries.
"""

from isogloss.study.series import is_deleted, step_name

STEPS = {name: [[step, step_name(name, step)] for step in each.models] for name, each in study.steps.items()}
HEADLINED = [model for model in study.step_models if study.analyses_of(model)]
of_all_steps = lambda *names: {name: f"results/summary/{name}.tsv" for name in names}


use rule local_template as weights_hash with:
    """A hash of the weights, to detect two checkpoints that are the same."""
    input: **of_model("checkpoint")
    output: weights="results/cache/models/{model}/weights.txt"
    params: version=1


use rule cpu_template as language_scores with:
    """Held-out tokens' scores along one language's direction, whatever `words` is."""
    input:
        **of_model("tokenizer", "vocabulary", "unembedding", "whitening"),
        text="results/cache/languages/{language}/text.txt",
    output: **of_language("scores.safetensors")
    params:
        version=2,
        seed=study.seed,
    group: needs.group("tokens")
    resources: **needs.cpu(costs.tokens)


use rule local_template as drift_tables with:
    """Each language's drift at each step, and which steps are the same."""
    input:
        scores=keys.of_steps(
            [path for model in study.step_models for path in language_files(model, study.codes, "scores.safetensors")]
        ),
        weights=keys.of_steps([f"results/cache/models/{model}/weights.txt" for model in study.step_models]),
    output: **of_all_steps("drift", "series_steps", "series_languages")
    params:
        version=1,
        steps=STEPS,
        languages=sources.named_languages(study),
        min_tokens=study.min_pairs,


use rule local_template as series_table with:
    """Each step's headline numbers."""
    input: headlines=keys.of_steps([f"results/models/{model}/tables/headlines.tsv" for model in HEADLINED])
    output: **of_all_steps("series")
    params:
        version=1,
        steps=STEPS,


use rule local_figure_template as drift_figure with:
    input:
        **of_all_steps("drift"),
        languages="results/summary/series_languages.tsv",
    output: **drawn("results/summary/series/{series}/drift", "series", "drift_figure")
    params:
        version=2,
        name="{series}",
        look=LOOK,


use rule local_figure_template as series_figure with:
    input: **of_all_steps("series")
    output: **drawn("results/summary/series/{series}/headlines", "series", "series_figure")
    params:
        version=2,
        name="{series}",
        look=study.figures.look(),


rule series:
    """What did training do to the languages?"""
    input:
        tables=list(of_all_steps("drift", "series", "series_steps", "series_languages").values()),
        figures=[
            path
            for name, steps in STEPS.items()
            for figure in ("drift", *["headlines"] * any(model in HEADLINED for _, model in steps))
            for path in summary_figure(f"series/{name}/{figure}")
        ],
        checkpoints=[
            f"results/cache/models/{name}/checkpoint.json"
            for name, model in study.step_models.items()
            if not is_deleted(model)
        ],
