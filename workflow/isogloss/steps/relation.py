"""Gives a relation's English words their meanings."""

from isogloss.data.relation_files import load_relation
from isogloss.data.relations import write_relation
from isogloss.steps.runner import Step, run_step


def run(step: Step) -> None:
    words, _ = load_relation(step.wildcards["relation"], step.settings, step.inputs, step.options["mirror"])
    write_relation(step.outputs["relation"], words)


if __name__ == "__main__":
    run_step(run)
