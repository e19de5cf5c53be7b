"""Samples and cuts a language's sentences."""

from isogloss.data.contexts import sample_contexts, write_contexts
from isogloss.data.public.sources import FILE
from isogloss.data.sentences import load_sentences
from isogloss.step import Step


def run(step: Step) -> None:
    sentences = load_sentences(step.settings, step.inputs, step.options["mirror"])
    contexts = sample_contexts(
        sentences, step.settings["language"], step.settings["sample_size"], step.settings["seed"]
    )
    write_contexts(step.outputs["contexts"], contexts)
    if step.settings["source"] == FILE:
        from isogloss.data.files.review import review_contexts  # wordfreq is slow to import

        step.facts["warnings"] = review_contexts(
            step.settings["language"], step.settings, step.inputs
        ).warnings
