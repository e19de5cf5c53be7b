"""The headline numbers of each model that has them."""

from pathlib import Path

from isogloss.analyses.summary.labels import is_out_of
from isogloss.cli.terminal import show_table, warn
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.plan import Plan
from isogloss.report.contents import parts
from isogloss.storage.tables import read_table

_MAY_DO_WITHOUT = ("chat_template", "fetch_encoder")  # where the Hub cannot be reached
_WHOLE = ("median_pairs", "alignment_layer")


def _cell(row: dict[str, str]) -> str:
    if not row["value"]:
        return "-"
    if is_out_of(row["measure"]):
        return f"{row['value']} of {row['n']}"
    return f"{float(row['value']):{'g' if row['measure'] in _WHOLE else '.3f'}}"


def show_headlines(jobs: Jobs, plan: Plan) -> None:
    columns = {
        model: {row["measure"]: _cell(row) for row in read_table(Path(job.outputs["headlines"]))}
        for model in jobs.study.models
        if plan.status(job := jobs.one("headline_table", model=model)).current
    }
    rows = [
        [label, *(cells[measure] for cells in columns.values())]
        for part in parts(jobs.study.chosen_analyses, "headlines")
        for measure, label in part.PRINTED.items()
    ]
    if columns and rows:
        show_table(["", *columns], rows)
    fetches = (job for step in _MAY_DO_WITHOUT for job in jobs.of(step) if plan.status(job).current)
    records = (plan.status(job).record or {} for job in fetches)
    for warning in dict.fromkeys(each for record in records for each in record.get("warnings", ())):
        warn(warning)
