"""Reads the probe or steering vector that a user has brought."""

from isogloss.data.files.direction_files import read_direction
from isogloss.step import Step
from isogloss.storage.arrays import write_arrays


def run(step: Step) -> None:
    direction, _ = read_direction(step.inputs["file"], step.settings["layer"])
    write_arrays(step.outputs["vector"], direction=direction)
    step.facts["private"] = True  # so that an export holds no extract of it
