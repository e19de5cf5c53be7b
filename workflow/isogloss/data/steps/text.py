"""Keeps the training-fold sentences of a language's whole text source, one a line."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isogloss.data.contexts import first_drawn
from isogloss.data.sentences import numbered_sentences
from isogloss.seeds import TRAINING, fold
from isogloss.step import Step


def training_sentences(
    settings: Mapping[str, Any], inputs: Mapping[str, Path], mirror: str | None
) -> list[str]:
    """Return the training sentences. Any subsample is the same in every language, so texts stay parallel."""
    seed, sentences = settings["seed"], numbered_sentences(settings, inputs, mirror)
    kept = first_drawn(sentences, "text", settings["most"], seed, lambda n, _: fold(seed, n) == TRAINING)
    return [text for _, text in sorted(kept)]


def run(step: Step) -> None:
    sentences = training_sentences(step.settings, step.inputs, step.options["mirror"])
    step.outputs["text"].write_text("".join(f"{text}\n" for text in sentences), encoding="utf-8")
