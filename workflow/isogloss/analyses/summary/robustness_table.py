"""Puts the headline numbers of a study and of its variants in one table."""

from isogloss.step import Step
from isogloss.storage.tables import read_table, write_table


def run(step: Step) -> None:
    rows = (
        row | {"variant": name}
        for name in step.settings["variants"]
        for row in read_table(step.inputs[f"headlines/{name}"])
    )
    write_table(step.outputs["robustness"], ["variant", "model", "measure", "value", "low", "high"], rows)
