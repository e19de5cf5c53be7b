"""Gives a relation's English words their meanings."""

from isogloss.data.files.relation_files import load_relation
from isogloss.data.relations import write_relation
from isogloss.step import Step


def run(step: Step) -> None:
    words, _ = load_relation(step.settings["relation"], step.settings, step.inputs, step.options["mirror"])
    write_relation(step.outputs["relation"], words)
