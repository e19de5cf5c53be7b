"""The headline numbers of each model that has them."""

from pathlib import Path

from isogloss import layout
from isogloss.analyses.measures import Measure
from isogloss.analyses.summary.labels import is_out_of
from isogloss.analyses.summary.uncertainty import measures_in
from isogloss.cli.terminal import console, show_table, warn
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.outdated import summed_up
from isogloss.provenance.plan import Plan
from isogloss.report.contents import parts

_MAY_DO_WITHOUT = ("chat_template", "fetch_encoder")  # where the Hub cannot be reached
_WHOLE = ("median_pairs", "alignment_layer")


def _cell(measure: Measure | None) -> str:
    if measure is None or measure.value is None:
        return "not run" if measure is None else "-"
    if is_out_of(measure.name):
        return f"{measure.value:g} of {measure.n}"
    return f"{measure.value:{'g' if measure.name in _WHOLE else '.3f'}}"


def _current_measures(jobs: Jobs, plan: Plan, model: str) -> dict[str, Measure]:
    """From whichever of the model's tables are current, so that a partial run has headlines too."""
    tables = jobs.one("headline_table", model=model).inputs
    current = {
        name: Path(path)
        for name, path in tables.items()
        if (job := jobs.maker(path)) and plan.status(job).current
    }
    return {measure.name: measure for measure in measures_in(current)}


def show_headlines(jobs: Jobs, plan: Plan) -> None:
    columns = {model: found for model in jobs.study.models if (found := _current_measures(jobs, plan, model))}
    rows = [
        [label, *(_cell(measures.get(name)) for measures in columns.values())]
        for part in parts(jobs.study.chosen_analyses, "headlines")
        for name, label in part.PRINTED.items()
        if any(name in measures for measures in columns.values())
    ]
    if rows:
        show_table(["", *columns], rows)
    makers = {path: jobs.maker(path) for path in jobs.targets["all"] if path != str(layout.REPORT)}
    if lacking := [path for path, job in makers.items() if job and not plan.status(job).current]:
        console.print(f"The study still lacks {summed_up(lacking)}. `isogloss run` makes them.")
    fetches = (job for step in _MAY_DO_WITHOUT for job in jobs.of(step) if plan.status(job).current)
    records = (plan.status(job).record or {} for job in fetches)
    for warning in dict.fromkeys(each for record in records for each in record.get("warnings", ())):
        warn(warning)
