"""Puts the models' headline numbers side by side."""

from isogloss.steps.runner import Step, run_step
from isogloss.storage.tables import read_table, write_table


def run(step: Step) -> None:
    rows = (
        row | {"model": model} for model, path in step.each("headlines").items() for row in read_table(path)
    )
    write_table(step.outputs["headlines"], ["model", "measure", "value", "n"], rows)


if __name__ == "__main__":
    run_step(run)
