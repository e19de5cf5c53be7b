"""The tables that each figure is drawn from. Each function has the name of its rule."""

from isogloss import layout
from isogloss.plan.jobs import Recipe, job
from isogloss.study import Study

_MAKERS = {
    name: step for step, outputs in layout.OUTPUTS.items() if step.endswith("_tables") for name in outputs
}


def _from_tables(model: str, *names: str, **settings: str) -> Recipe:
    tables = ("languages", "concepts", *names)
    return Recipe({name: job(_MAKERS[name], model=model).output(name) for name in tables}, settings)


def coverage_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "coverage", "linearity")


def linearity_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "linearity", "projections")


def separability_figure(study: Study, model: str, metric: str) -> Recipe:
    return _from_tables(model, "inner_products")


def probe_figure(study: Study, model: str, contrast: str) -> Recipe:
    return _from_tables(model, "probes", "probe_projections")


def probe_auc_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "probes")


def simplex_figure(study: Study, model: str, family: str) -> Recipe:
    return _from_tables(model, "hierarchy", "views", "view_points", family=study.families[family])


def projection_figure(study: Study, model: str, family: str) -> Recipe:
    return simplex_figure(study, model, family)


def arrow_figure(study: Study, model: str, relation: str) -> Recipe:
    return _from_tables(model, "relations", "arrows")


def steering_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "steering")
