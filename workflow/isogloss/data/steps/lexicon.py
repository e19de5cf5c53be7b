"""Normalises a language's lexicon."""

from isogloss.data.files.review import review_lexicon
from isogloss.data.lexicon import load_lexicon
from isogloss.data.public.sources import FILE
from isogloss.data.words import write_words
from isogloss.step import Step


def run(step: Step) -> None:
    lexicon = load_lexicon(step.settings["language"], step.settings, step.inputs, step.options["mirror"])
    write_words(step.outputs["lexicon"], lexicon.words)
    write_words(step.outputs["english"], lexicon.english)
    write_words(step.outputs["translations"], lexicon.translations)
    if step.settings["source"] == FILE:
        review = review_lexicon(step.settings["language"], step.settings, step.inputs, step.options["mirror"])
        step.facts["warnings"] = review.warnings
