"""Gathers the (contrast, relation) cells."""

from isogloss.steps.runner import Step, run_step
from isogloss.storage.cell_tables import ARROW_COLUMNS, CELL_COLUMNS
from isogloss.storage.tables import concatenate


def run(step: Step) -> None:
    concatenate(step.outputs["relations"], CELL_COLUMNS, step.each("cell").values())
    concatenate(step.outputs["arrows"], ARROW_COLUMNS, step.each("arrows").values())


if __name__ == "__main__":
    run_step(run)
