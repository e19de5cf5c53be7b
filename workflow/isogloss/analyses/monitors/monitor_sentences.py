"""Writes one fold of a monitor's sentences in one language, with texts and labels in separate files."""

from functools import cache

from isogloss.data.files.labelled_files import read_labelled
from isogloss.data.monitor_sentences import choose_sentences
from isogloss.step import Step
from isogloss.storage.tables import write_table


def run(step: Step) -> None:
    chosen, warnings = choose_sentences(
        step.settings, step.inputs, step.options["mirror"], cache(read_labelled)
    )
    write_table(step.outputs["texts"], ["text"], (each._asdict() for each in chosen))
    write_table(step.outputs["labels"], ["place", "group", "label"], (each._asdict() for each in chosen))
    write_table(step.outputs["warnings"], ["warning"], ({"warning": each} for each in warnings))
    step.facts["private"] = bool(step.inputs)  # so that an export holds no extract of it
