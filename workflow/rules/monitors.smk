"""Needs the model and each monitor's sentences. Makes its rates in each language, measured and forecast.

A forward pass reads only the texts. So changing labels, estimators or thresholds needs no new one, and two
monitors with the same texts share theirs.
"""

from isogloss.analyses.monitors import plan as monitor_plan
from isogloss.study.origins import user_path

MONITOR_TABLES = ("monitors", "monitor_languages", "monitor_forecasts", "monitor_summary", "monitor_choices", "monitor_mistakes", "monitor_warnings")


def monitor_of(w):
    return study.monitors[w.monitor]


def of_training_language(w, folder, file, part=None):
    """A file of the sentences that the monitor is fitted to, or of another part in their language."""
    monitor = monitor_of(w)
    return f"{folder}/monitors/{w.monitor}/{monitor.train}/{part or monitor_plan.fitted_on(monitor)}/{file}"


def of_each_monitor(file):
    return lambda w: [f"results/cache/models/{w.model}/monitors/{name}/{file}" for name in monitor_plan.monitors_of(study, w.model)]


def of_each_reading(file, folder="results/cache"):
    return lambda w: [
        path
        for name in monitor_plan.monitors_of(study, w.model)
        for path in monitor_plan.paths(study, name, folder.format(model=w.model), file)
    ]


def of_parallel_texts(file):
    return lambda w: monitor_plan.paths(study, w.monitor, "results/cache", file, only_parallel=True)


use rule fetch_template as monitor_sentences with:
    """One part of a monitor's sentences in one language: for training, held out, or parallel."""
    output:
        **{name: f"results/cache/monitors/{{monitor}}/{{language}}/{{part}}/{name}.tsv" for name in ("texts", "labels", "warnings")},
    params:
        version=2,
        language="{language}",
        part="{part}",
        pin=lambda w: monitor_plan.pin(monitor_of(w), w.language, w.part),
        own_format=lambda w: monitor_plan.own_format(monitor_of(w)),
        encoding=lambda w: monitor_of(w).encoding,
        most=lambda w: monitor_of(w).most(w.language, w.part),
        seed=study.seed,
        files=lambda w: monitor_plan.files(monitor_of(w), w.language, w.part),


use rule fetch_template as monitor_vector with:
    """The probe or steering vector that a user has brought."""
    output: vector="results/cache/monitors/{monitor}/vector.safetensors"
    params:
        version=1,
        layer=lambda w: monitor_of(w).layer,
        files=lambda w: {"file": user_path(text)} if (text := monitor_of(w).vector) else {},


use rule forward_template as monitor_states with:
    """The hidden states of one part's sentences, at layer 0 and at each candidate layer."""
    input:
        **model_weights(),
        **of_model("tokenizer", "vocabulary"),
        texts="results/cache/monitors/{monitor}/{language}/{part}/texts.tsv",
    output: states="results/cache/models/{model}/monitors/{monitor}/{language}/{part}/states.safetensors"
    params:
        version=1,
        layers=lambda w: monitor_of(w).layers_read,
        pooling=lambda w: monitor_of(w).pooling,
    group: needs.group("sweeps", apart="texts")
    resources: **needs.gpu(costs.monitor_states)


use rule cpu_template as monitor_fit with:
    """The direction and threshold for each label, from the training language alone."""
    input:
        states=lambda w: of_training_language(w, f"results/cache/models/{w.model}", "states.safetensors"),
        labels=lambda w: of_training_language(w, "results/cache", "labels.tsv"),
        held_out=lambda w: of_training_language(w, "results/cache", "labels.tsv", "heldout"),
        vector=lambda w: f"results/cache/monitors/{w.monitor}/vector.safetensors" if monitor_of(w).vector else [],
    output:
        probes="results/cache/models/{model}/monitors/{monitor}/probes.safetensors",
        choices="results/cache/models/{model}/monitors/{monitor}/choices.tsv",
    params:
        version=1,
        monitor="{monitor}",
        positive=lambda w: monitor_of(w).detected,
        estimator=lambda w: monitor_of(w).estimator,
        threshold=lambda w: monitor_of(w).threshold,
        pooling=lambda w: monitor_of(w).pooling,
        seed=study.seed,
    resources: **needs.cpu(costs.monitor_fit)


use rule cpu_template as monitor_rivals with:
    """Baseline predictors of transfer: cosine and shared tokens with the training language, and token cost.
    """
    input:
        **of_model("tokenizer", "vocabulary", "unembedding", "whitening"),
        texts=of_parallel_texts("texts.tsv"),
        labels=of_parallel_texts("labels.tsv"),
    output: rivals="results/cache/models/{model}/monitors/{monitor}/rivals.tsv"
    params:
        version=1,
        train=lambda w: monitor_of(w).train,
        seed=study.seed,
    resources: **needs.cpu(costs.monitor_tables)


use rule cpu_template as monitor_tables with:
    """Every monitor's rates in each language, measured and forecast."""
    input:
        probes=of_each_monitor("probes.safetensors"),
        choices=of_each_monitor("choices.tsv"),
        rivals=of_each_monitor("rivals.tsv"),
        states=of_each_reading("states.safetensors", "results/cache/models/{model}"),
        **{name: of_each_reading(f"{name}.tsv") for name in ("texts", "labels", "warnings")},
    output: **table_files(*MONITOR_TABLES)
    params:
        version=2,
        monitors=lambda w: monitor_plan.described(study, w.model),
        languages=study.codes,
        resamples=study.resamples,
        seed=study.seed,
    resources: **needs.cpu(costs.monitor_tables)


use rule figure_template as monitor_figure with:
    input: **table_files("languages", "monitor_languages")
    output: **drawn("results/models/{model}/figures/monitors", "monitors", "monitor_figure")
    params: version=2
    resources: **needs.cpu()


rule monitors:
    """In which languages will a filter that was built in one language fail?"""
    input:
        tables=model_tables(study, *MONITOR_TABLES),
        figures=model_figures(study, "monitors"),
        downloads=monitor_plan.downloads(study),
