"""Normalises a language's lexicon."""

from isogloss.data.lexicon import load_lexicon
from isogloss.data.words import write_words
from isogloss.steps.runner import Step, run_step


def run(step: Step) -> None:
    lexicon = load_lexicon(step.wildcards["language"], step.settings, step.inputs, step.options["mirror"])
    write_words(step.outputs["lexicon"], lexicon.words)
    write_words(step.outputs["english"], lexicon.english)
    write_words(step.outputs["translations"], lexicon.translations)


if __name__ == "__main__":
    run_step(run)
