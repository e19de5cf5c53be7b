"""Exports a model's tokenizer, so that the many jobs that tokenise need not import transformers."""

from isogloss.model.architecture import load_vocabulary
from isogloss.model.checkpoint import Checkpoint
from isogloss.step import Step


def run(step: Step) -> None:
    vocabulary = load_vocabulary(Checkpoint.read(step.inputs["checkpoint"]).folder())
    vocabulary.write(step.outputs["tokenizer"], step.outputs["vocabulary"])
