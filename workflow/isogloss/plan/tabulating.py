"""What the jobs that need the whole study read. Each function has the name of its rule."""

from collections.abc import Iterable

from isogloss.languages import english_name
from isogloss.origins import origin
from isogloss.plan.jobs import Output, Recipe, job
from isogloss.plan.measuring import of_model
from isogloss.study import Study


def _each(
    step: str, names: Iterable[str], over: str, labels: Iterable[str], **fixed: str
) -> dict[str, Output]:
    """The outputs `names` of one job for each label, as the inputs `name/label`."""
    jobs = {label: job(step, **fixed, **{over: label}) for label in labels}
    return {f"{name}/{label}": each.output(name) for name in names for label, each in jobs.items()}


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
    return Recipe(_directions(study, model, "pairs", "candidates", "direction"))


def separability_tables(study: Study, model: str) -> Recipe:
    return Recipe(_directions(study, model, "direction"))


def probe_tables(study: Study, model: str) -> Recipe:
    return Recipe(
        _directions(study, model, "direction")
        | _each("states", ["states"], "language", study.codes, model=model)
    )


def _over_language_sets(study: Study, model: str, inputs: dict[str, Output]) -> Recipe:
    settings = {"homographs": study.homographs, "min_tokens": study.min_pairs, "seed": study.seed}
    return Recipe(
        inputs | _each("tokens", ["words", "rows"], "language", study.codes, model=model),
        settings | {"languages": _languages(study)},
    )


def hierarchy_tables(study: Study, model: str) -> Recipe:
    return _over_language_sets(study, model, of_model(model, "unembedding", "vocabulary", "whitening"))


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


def headline_table(study: Study, model: str) -> Recipe:
    return Recipe(
        job("linearity_tables", model=model).pick("linearity")
        | job("separability_tables", model=model).pick("inner_products")
        | job("probe_tables", model=model).pick("probes")
        | job("hierarchy_tables", model=model).pick("hierarchy")
        | job("steering_tables", model=model).pick("steering")
    )


def summary(study: Study) -> Recipe:
    return Recipe(_each("headline_table", ["headlines"], "model", sorted(study.models)))
