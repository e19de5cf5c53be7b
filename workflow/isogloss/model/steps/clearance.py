"""Clears a model for forward passes, or refuses it before any job has asked for a GPU."""

import json

from isogloss.model.checkpoint import Checkpoint
from isogloss.provenance.records import read_record
from isogloss.step import Step


def run(step: Step) -> None:
    # A refusal is never stored, because a later transformers may lift it.
    if not (read_record(step.inputs["vocabulary"]) or {}).get("layers_sound"):
        with step.importing():
            from isogloss.model.inspection import inspect_layers

        inspect_layers(Checkpoint.read(step.inputs["checkpoint"]))
    step.outputs["clearance"].write_text(json.dumps({"cleared": True}))
