"""Writes the whole study on one page."""

from isogloss.provenance.records import read_record
from isogloss.report.page import ModelResults, render
from isogloss.steps.runner import Step, run_step
from isogloss.storage.frames import read_frame


def run(step: Step) -> None:
    models = [
        ModelResults(
            name,
            {table: read_frame(path) for table, path in step.each(f"table/{name}").items()},
            step.settings["unfinished"].get(name),
        )
        for name in step.settings["models"]
    ]
    figures, data = (
        list(filter(None, map(read_record, step.each(role).values()))) for role in ("png", "data")
    )
    warnings = [warning for record in data for warning in record.get("warnings", [])]
    step.outputs["report"].write_text(render(models, figures, warnings, step.each("part")), encoding="utf-8")


if __name__ == "__main__":
    run_step(run)
