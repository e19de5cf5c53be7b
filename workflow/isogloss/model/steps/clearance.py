"""Checks that a model can run forward passes, so that a refusal comes before any job asks for a GPU."""

import json

from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint
from isogloss.store.records import read_record


def run(step: Step) -> None:
    # A refusal is never stored, because a later transformers may lift it.
    if not (read_record(step.inputs["vocabulary"]) or {}).get("layers_sound"):
        with step.importing():
            from isogloss.model.inspection import inspect_layers

        inspect_layers(Checkpoint.read(step.inputs["checkpoint"]))
    step.outputs["clearance"].write_text(json.dumps({"cleared": True}))
