"""Downloads again what the inspection of a model reads, where the Hub cache no longer has it."""

from isogloss.model import hub
from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint


def run(step: Step) -> None:
    checkpoint = Checkpoint.read(step.inputs["checkpoint"])
    hub.bring_back_headers(checkpoint)
    checkpoint.write(step.outputs["fetched_headers"])
