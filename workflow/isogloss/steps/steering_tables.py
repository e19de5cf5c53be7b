"""Gathers the sweeps."""

from isogloss.steps.runner import Step, run_step
from isogloss.storage.sweep_tables import STEERING_COLUMNS, TOP_TOKEN_COLUMNS
from isogloss.storage.tables import concatenate


def run(step: Step) -> None:
    concatenate(step.outputs["steering"], STEERING_COLUMNS, step.each("steering").values())
    concatenate(step.outputs["top_tokens"], TOP_TOKEN_COLUMNS, step.each("top_tokens").values())


if __name__ == "__main__":
    run_step(run)
