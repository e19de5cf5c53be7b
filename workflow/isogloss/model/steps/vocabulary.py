"""Inspects a model, and exports its tokenizer so that the jobs that tokenise need no transformers."""

from contextlib import suppress

from isogloss.errors import UserError
from isogloss.model.inspection import inspect_layers, inspect_vocabulary
from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint


def run(step: Step) -> None:
    checkpoint = Checkpoint.read(step.inputs["checkpoint"])
    vocabulary = inspect_vocabulary(checkpoint, step.facts)
    vocabulary.write(step.outputs["tokenizer"], step.outputs["vocabulary"])
    step.facts.update(corrections=list(vocabulary.corrections), warnings=list(vocabulary.warnings))
    # Inspect the layers while transformers is imported. `clearance` reports any refusal, because the target
    # `geometry` needs no forward pass and should still run.
    with suppress(UserError):
        inspect_layers(checkpoint)
        step.facts["layers_sound"] = True
