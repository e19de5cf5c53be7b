"""What the jobs that need the whole study read. Each function has the name of its rule."""

from collections.abc import Iterable

from isogloss import bundle, layout
from isogloss.concepts import COGNATES
from isogloss.languages import english_name, table_names
from isogloss.origins import needed_languages, origin, user_path
from isogloss.plan.jobs import Output, Recipe, job
from isogloss.plan.measuring import of_model
from isogloss.study import Study

TABLE_MAKERS = {
    name: step
    for step, outputs in layout.OUTPUTS.items()
    if step.endswith(("_tables", "headline_table"))
    for name in outputs
}


def _each(
    step: str, names: Iterable[str], over: str, labels: Iterable[str], **fixed: str
) -> dict[str, Output]:
    """The outputs `names` of one job for each label, as the inputs `name/label`."""
    jobs = {label: job(step, **fixed, **{over: label}) for label in labels}
    return {f"{name}/{label}": each.output(name) for name in names for label, each in jobs.items()}


def of_tables(model: str, *names: str) -> dict[str, Output]:
    return {name: job(TABLE_MAKERS[name], model=model).output(name) for name in names}


def _directions(study: Study, model: str, *names: str) -> dict[str, Output]:
    return _each("direction", names, "concept", study.concepts, model=model)


def _languages(study: Study) -> dict[str, dict[str, str]]:
    return {
        code: {
            "name": study.languages[code].name or english_name(code),
            "family": study.languages[code].family,
        }
        for code in study.codes
    }


def _resampling(study: Study, *counts: str) -> dict[str, int]:
    return {name: getattr(study, name) for name in ("seed", *counts)}


def _references() -> dict[str, Output]:
    return job("reference_table").pick("references")


def reference_table(study: Study) -> Recipe:
    tables = study.named_similarities
    # `pt` stands for `pt-BR` unless the study has `pt` itself, for which it is a closer name.
    names = sorted(
        (place, name, code) for code in study.codes for place, name in enumerate(table_names(code))
    )
    codes = {name: code for _, name, code in reversed(names)}
    codes |= {language["name"].casefold(): code for code, language in _languages(study).items()}
    return Recipe(
        _each("lexicon", ["lexicon"], "language", study.codes),
        {"codes": codes, "encodings": {name: table.encoding for name, table in tables.items()}},
        {f"table/{COGNATES}": bundle.COGNATES}
        | {f"table/{name}": user_path(table.file) for name, table in tables.items()},
    )


def catalogue_tables(study: Study, model: str) -> Recipe:
    sources = {
        code: [origin(study, "lexicon", code).source, origin(study, "contexts", code).source]
        for code in study.codes
    }
    return Recipe(
        job("covariance", model=model).pick("spectrum")
        | _each("tokens", ["words"], "language", study.codes, model=model)
        | _each("contexts", ["contexts"], "language", study.codes),
        {"languages": _languages(study), "sources": sources, "relations": list(study.named_relations)},
    )


def linearity_tables(study: Study, model: str) -> Recipe:
    return Recipe(
        _directions(study, model, "pairs", "candidates", "direction", "differences")
        | of_model(model, "random"),
        _resampling(study, "resamples"),
    )


def separability_tables(study: Study, model: str) -> Recipe:
    return Recipe(
        _directions(study, model, "direction", "pairs")
        | of_model(model, "unembedding", "vocabulary", "whitening"),
        _resampling(study, "shuffles"),
    )


def probe_tables(study: Study, model: str) -> Recipe:
    return Recipe(
        _directions(study, model, "direction")
        | _each("states", ["states"], "language", study.codes, model=model)
    )


def _over_language_sets(study: Study, model: str, inputs: dict[str, Output], *counts: str) -> Recipe:
    settings = {"homographs": study.homographs, "min_tokens": study.min_pairs, **_resampling(study, *counts)}
    return Recipe(
        inputs | _each("tokens", ["words", "rows"], "language", study.codes, model=model),
        settings | {"languages": _languages(study)},
    )


def hierarchy_tables(study: Study, model: str) -> Recipe:
    return _over_language_sets(
        study, model, of_model(model, "unembedding", "vocabulary", "whitening"), "resamples"
    )


def family_tables(study: Study, model: str) -> Recipe:
    return _over_language_sets(study, model, {}, "resamples", "shuffles")


def similarity_tables(study: Study, model: str) -> Recipe:
    cosines = job("separability_tables", model=model).pick("inner_products")
    return Recipe(cosines | _references(), _resampling(study, "resamples"))


def view_tables(study: Study, model: str) -> Recipe:
    return _over_language_sets(study, model, of_model(model, "random"))


def relation_tables(study: Study, model: str) -> Recipe:
    return Recipe(
        {
            f"{name}/{contrast}/{relation}": job(
                "cell", model=model, contrast=contrast, relation=relation
            ).output(name)
            for name in ("cell", "arrows")
            for contrast in study.contrasts
            for relation in study.named_relations
        }
    )


def steering_tables(study: Study, model: str) -> Recipe:
    sweeps = _each("sweep", ["steering", "top_tokens"], "concept", study.concepts, model=model)
    return Recipe(sweeps | of_model(model, "tokenizer", "vocabulary"))


def leakage_tables(study: Study, model: str) -> Recipe:
    return _over_language_sets(
        study,
        model,
        _each("sweep", ["normalisers"], "concept", study.concepts, model=model)
        | _directions(study, model, "pairs")
        | _each(
            "states",
            ["states"],
            "language",
            needed_languages(study) if study.relations else study.codes,
            model=model,
        ),
    )


def transfer_tables(study: Study, model: str) -> Recipe:
    cells = job("relation_tables", model=model).pick("relations")
    return Recipe(cells | _references(), _resampling(study, "resamples"))


def layer_tables(study: Study, model: str) -> Recipe:
    layers = _each("states", ["layers"], "language", study.codes, model=model)
    texts = _each("contexts", ["contexts"], "language", study.codes) | of_model(
        model, "tokenizer", "vocabulary"
    )
    settings = {"layer_contexts": study.layer_contexts, **_resampling(study, "resamples")}
    return Recipe(layers | texts | _references(), settings)


def generation_tables(study: Study, model: str) -> Recipe:
    texts = _each("generation", ["texts"], "contrast", study.generated, model=model)
    return Recipe(texts, _resampling(study, "resamples"))


def headline_table(study: Study, model: str) -> Recipe:
    names = ("linearity", "overlap", "probes", "hierarchy", "families", "similarity")
    return Recipe(of_tables(model, *names, "steering", "leakage_fit", "generation"))


def summary(study: Study) -> Recipe:
    models = sorted(study.models)
    return Recipe(
        _each("headline_table", ["headlines"], "model", models)
        | _each("separability_tables", ["inner_products"], "model", models),
        {"contrasts": study.contrasts, **_resampling(study, "resamples")},
    )
