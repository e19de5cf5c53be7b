"""Keeps the training-fold sentences of a language's whole text source, one a line."""

import heapq

from isogloss.data.sentences import numbered_sentences
from isogloss.seeds import TRAINING, fold, stable_hash
from isogloss.step import Step

MOST_SENTENCES = 100_000  # the first in the order in which contexts are sampled


def run(step: Step) -> None:
    seed, language = step.settings["seed"], step.settings["language"]
    sentences = numbered_sentences(step.settings, step.inputs, step.options["mirror"])
    training = (each for each in sentences if fold(seed, each[0]) == TRAINING)
    kept = heapq.nsmallest(MOST_SENTENCES, training, key=lambda each: stable_hash(seed, language, each[0]))
    step.outputs["text"].write_text("".join(f"{text}\n" for _, text in sorted(kept)), encoding="utf-8")
