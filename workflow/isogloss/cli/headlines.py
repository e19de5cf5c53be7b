"""Prints each model's headline numbers at the end of a run."""

from pathlib import Path

from isogloss import layout
from isogloss.analyses.measures import Measure
from isogloss.analyses.registry import headline_rows, measures_in
from isogloss.cli.terminal import console, show_table, warn
from isogloss.engine.dag import Jobs
from isogloss.engine.outdated import summed_up
from isogloss.engine.staleness import Plan
from isogloss.model.prompts import read_frame
from isogloss.store.lineage import OPTIONAL_DOWNLOADS


def _current_measures(jobs: Jobs, plan: Plan, model: str) -> dict[str, Measure]:
    """Return the model's headlines from whichever tables are current, so that a partial run has some too."""
    tables = jobs.one("headline_table", model=model).inputs
    current = {
        name: Path(path)
        for name, path in tables.items()
        if (job := jobs.maker(path)) and plan.status(job).current
    }
    return {measure.name: measure for measure in measures_in(current)}


def _taken_for_chat_models(jobs: Jobs, plan: Plan) -> list[str]:
    """Return the models that were assumed to be chat models. Some base models have a chat template too."""
    guessed = (job for job in jobs.of("chat_template") if job.settings["chat"] is None)
    return [
        job.wildcards["model"]
        for job in guessed
        if plan.status(job).current and read_frame(Path(job.outputs["chat"]))
    ]


def show_headlines(jobs: Jobs, plan: Plan) -> None:
    columns = {model: found for model in jobs.study.models if (found := _current_measures(jobs, plan, model))}
    if rows := headline_rows(columns):
        show_table(["", *columns], rows)
    if jobs.study.series and plan.status(drift := jobs.one("drift_tables")).current:
        from isogloss.analyses.series.section import in_words  # it needs pandas, which is slow to import

        for line in in_words({name: Path(path) for name, path in drift.outputs.items()}):
            console.print(line)
    makers = {path: jobs.maker(path) for path in jobs.targets["all"] if path != str(layout.REPORT)}
    if lacking := [path for path, job in makers.items() if job and not plan.status(job).current]:
        console.print(f"The study still lacks {summed_up(lacking)}. `isogloss run` makes them.")
    if asked := _taken_for_chat_models(jobs, plan):
        console.print(
            "These models have a chat template, so they were treated as chat models and asked questions: "
            f"{', '.join(asked)}. "
            "Set `chat: false` for a base model, or `chat: true` to confirm it."
        )
    fetches = (job for step in OPTIONAL_DOWNLOADS for job in jobs.of(step) if plan.status(job).current)
    records = (plan.status(job).record or {} for job in fetches)
    for warning in dict.fromkeys(each for record in records for each in record.get("warnings", ())):
        warn(warning)
