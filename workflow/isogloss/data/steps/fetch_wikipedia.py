"""Samples a language's Wikipedia, and keeps the sentences."""

from isogloss.data.public.wikipedia import sample_sentences
from isogloss.seeds import generator
from isogloss.step import Step


def run(step: Step) -> None:
    language = step.settings["language"]
    rng = generator(step.settings["seed"], "wikipedia", language)
    sentences = sample_sentences(
        step.settings["edition"], step.settings["sample_size"], rng, step.options["mirror"], language
    )
    step.outputs["wikipedia"].write_text("".join(f"{sentence}\n" for sentence in sentences), encoding="utf-8")
