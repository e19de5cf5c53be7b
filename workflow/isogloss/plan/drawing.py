"""The tables that each figure is drawn from. Each function has the name of its rule.

The function that draws the figure takes these tables and settings as arguments of the same names.
"""

from isogloss.plan.jobs import Recipe, job
from isogloss.plan.tabulating import of_tables
from isogloss.study import Study


def _from_tables(model: str, *names: str, **settings: str) -> Recipe:
    return Recipe(of_tables(model, "languages", "concepts", *names), settings)


def coverage_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "coverage", "linearity")


def linearity_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "linearity", "projections")


def separability_figure(study: Study, model: str, metric: str) -> Recipe:
    return _from_tables(model, "inner_products", "overlap", metric=metric)


def probe_figure(study: Study, model: str, contrast: str) -> Recipe:
    return _from_tables(model, "probes", "probe_projections", contrast=contrast)


def probe_auc_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "probes")


def simplex_figure(study: Study, model: str, family: str) -> Recipe:
    return _from_tables(model, "hierarchy", "views", "view_points", family=study.families[family])


def projection_figure(study: Study, model: str, family: str) -> Recipe:
    return _from_tables(model, "hierarchy", "views", "view_points", family=study.families[family])


def arrow_figure(study: Study, model: str, relation: str) -> Recipe:
    return _from_tables(model, "relations", "arrows", relation=relation)


def steering_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "steering")


def stability_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "linearity")


def control_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "overlap", "vertices", "families")


def similarity_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "similarity", "similarity_points")


def tree_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "tree")


def leakage_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "leakage", "leakage_fit")


def transfer_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "transfer", "transfer_similarity")


def layer_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "layers", "layer_similarity")


def generation_figure(study: Study, model: str) -> Recipe:
    return _from_tables(model, "generation")


def comparison_figure(study: Study) -> Recipe:
    return Recipe(job("summary").pick("headlines", "agreement"))
