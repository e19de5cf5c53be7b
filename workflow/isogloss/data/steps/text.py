"""Keeps the training-fold sentences of a language's whole text source, one a line."""

from isogloss.data.contexts import first_drawn
from isogloss.data.sentences import numbered_sentences
from isogloss.seeds import TRAINING, fold
from isogloss.step import Step

MOST_SENTENCES = 100_000  # the first in the order in which contexts are sampled


def run(step: Step) -> None:
    seed, language = step.settings["seed"], step.settings["language"]
    sentences = numbered_sentences(step.settings, step.inputs, step.options["mirror"])
    kept = first_drawn(sentences, language, MOST_SENTENCES, seed, lambda n, _: fold(seed, n) == TRAINING)
    step.outputs["text"].write_text("".join(f"{text}\n" for _, text in sorted(kept)), encoding="utf-8")
