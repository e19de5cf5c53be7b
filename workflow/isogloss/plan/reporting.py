"""What the report reads."""

from isogloss import bundle
from isogloss.plan.jobs import Recipe, job
from isogloss.plan.tabulating import of_tables
from isogloss.plan.targets import target_jobs
from isogloss.study import Study

_TABLES = (
    *("languages", "concepts", "whitening", "linearity", "inner_products", "overlap", "similarity"),
    *("hierarchy", "vertices", "families", "views", "view_points"),
    *("steering", "leakage", "leakage_fit", "generation", "generated_texts"),
)


def report(study: Study) -> Recipe:
    models = sorted(study.models)
    inputs = {
        f"table/{model}/{name}": table
        for model in models
        for name, table in of_tables(model, *_TABLES).items()
    }
    for place, figure in enumerate(target_jobs(study, "figures")):
        inputs |= {f"{name}/{place}": figure.output(name) for name in ("png", "pdf")}
    for code in study.codes:  # for the warnings in their records
        inputs |= {
            f"data/{code}/{step}": job(step, language=code).output(step) for step in ("lexicon", "contexts")
        }
    parts = {f"part/{path.name}": path for path in sorted(bundle.REPORT.rglob("*.*"))}
    return Recipe(inputs, {"models": models, "unfinished": {}}, parts)
