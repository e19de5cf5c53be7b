"""Samples and cuts a language's sentences."""

from isogloss.data.contexts import sample_contexts, write_contexts
from isogloss.data.sentences import load_sentences
from isogloss.data.sources import FILE
from isogloss.steps.runner import Step, run_step


def run(step: Step) -> None:
    sentences = load_sentences(step.settings, step.inputs, step.options["mirror"])
    contexts = sample_contexts(
        sentences, step.wildcards["language"], step.settings["count"], step.settings["seed"]
    )
    write_contexts(step.outputs["contexts"], contexts)
    if step.settings["source"] == FILE:
        from isogloss.data.review import review_contexts  # wordfreq is slow to import

        step.facts["warnings"] = review_contexts(
            step.wildcards["language"], step.settings, step.inputs
        ).warnings


if __name__ == "__main__":
    run_step(run)
