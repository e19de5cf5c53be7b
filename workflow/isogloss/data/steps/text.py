"""Keeps the training-fold sentences of a language's whole text source, one a line."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isogloss.data.contexts import first_drawn
from isogloss.data.sentences import numbered_sentences
from isogloss.seeds import TRAINING, fold
from isogloss.step import Step

MOST_SENTENCES = 100_000  # the first in the order in which contexts are sampled


def training_sentences(
    settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None
) -> list[str]:
    seed, language, sentences = (
        settings["seed"],
        settings["language"],
        numbered_sentences(settings, inputs, mirror),
    )
    kept = first_drawn(sentences, language, MOST_SENTENCES, seed, lambda n, _: fold(seed, n) == TRAINING)
    return [text for _, text in sorted(kept)]


def run(step: Step) -> None:
    sentences = training_sentences(step.settings, step.inputs, step.options["mirror"])
    step.outputs["text"].write_text("".join(f"{text}\n" for text in sentences), encoding="utf-8")
