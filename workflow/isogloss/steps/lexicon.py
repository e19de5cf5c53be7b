"""Normalises a language's lexicon."""

from isogloss.data.lexicon import load_lexicon
from isogloss.data.review import review_lexicon
from isogloss.data.sources import FILE
from isogloss.data.words import write_words
from isogloss.steps.runner import Step, run_step


def run(step: Step) -> None:
    lexicon = load_lexicon(step.wildcards["language"], step.settings, step.inputs, step.options["mirror"])
    write_words(step.outputs["lexicon"], lexicon.words)
    write_words(step.outputs["english"], lexicon.english)
    write_words(step.outputs["translations"], lexicon.translations)
    if step.settings["source"] == FILE:
        review = review_lexicon(
            step.wildcards["language"], step.settings, step.inputs, step.options["mirror"]
        )
        step.facts["warnings"] = review.warnings


if __name__ == "__main__":
    run_step(run)
