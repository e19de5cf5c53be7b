"""Samples a language's Wikipedia, and keeps the sentences."""

from isogloss.data.wikipedia import sample_sentences
from isogloss.seeds import generator
from isogloss.steps.runner import Step, run_step


def run(step: Step) -> None:
    rng = generator(step.settings["seed"], "wikipedia", step.wildcards["language"])
    sentences = sample_sentences(
        step.settings["edition"], step.settings["count"], rng, step.options["mirror"]
    )
    step.outputs["wikipedia"].write_text("".join(f"{sentence}\n" for sentence in sentences), encoding="utf-8")


if __name__ == "__main__":
    run_step(run)
