"""The steering vector and prompt of each method, shared by the study, `steer` and `export-vector`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from isogloss.analyses.generation.continuations import (
    ANSWER_ONLY,
    NORM_KEPT,
    PROMPT,
    RANDOM,
    UNSTEERED,
    WITH_PROMPT,
)
from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats, unit
from isogloss.model.estimates import read_training_direction
from isogloss.model.prompts import Frame, Prompt
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import generator
from isogloss.storage.arrays import read_whitening
from isogloss.storage.layers import read_layer_vectors


class Setting(NamedTuple):
    method: str
    layer: int | None = None  # None for the last state
    alpha: float = 0


@dataclass(frozen=True)
class Pushes:
    """The steering vectors from a source language to a target at α = 1, from the training fold alone."""

    source: str
    target: str
    final: Floats | None  # λ̄
    layers: Floats | None  # (layers, width): the difference of the mean states that enter each layer
    seed: int

    @classmethod
    def read(cls, files: Mapping[str, Path], source: str, target: str, seed: int) -> "Pushes":
        """Read the vectors from the inputs of `generation_texts` by role, or those that a method needs."""
        final = layers = None
        if "direction" in files:
            direction = read_training_direction(files["direction"], files["pairs"], files["differences"])
            if direction is not None:
                whitening = read_whitening(files["whitening"])
                final = whitening.push(direction if source < target else -direction)
        if f"layers/{source}" in files:
            layers = read_layer_vectors(files[f"layers/{source}"], files[f"layers/{target}"])
        return cls(source, target, final, layers, seed)

    def guess(self, method: str, layer: int | None, alpha: float | None) -> Setting:
        """Fill in a setting for which there are no scores, with the middle layer and α = 1."""
        middle = None if self.layers is None else len(self.layers) // 2
        return Setting(method, middle if layer is None else layer, 1.0 if alpha is None else alpha)

    def vector(self, setting: Setting) -> Floats | None:
        if setting.method in (UNSTEERED, PROMPT):
            return None
        if setting.layer is None:
            if (push := self.final) is None:
                raise UserError(
                    "This language pair has too few word pairs for a steering vector. "
                    "Add words, or lower `min_pairs`."
                )
        elif self.layers is None:
            raise UserError("There are too few contexts for means by layer. Raise `contexts_per_language`.")
        elif setting.layer not in range(len(self.layers)):
            raise UserError(f"Give a layer from 0 to {len(self.layers) - 1}.")
        else:
            push = self.layers[setting.layer]
        if setting.method == RANDOM:
            rng = generator(self.seed, "random push", self.source, self.target, str(setting.layer))
            push = np.linalg.norm(push) * unit(rng.standard_normal(len(push)))
        return setting.alpha * push


@dataclass(frozen=True)
class Prompter:
    vocabulary: Vocabulary
    frame: Frame | None  # None to continue text
    language: str  # the target's English name
    room: int  # for the tokens of a text that is continued

    def _asking(self, text: str) -> list[int]:
        """Encode the request to continue in the target language.

        A long text is cut, but never the request.
        """
        request, start = f"Continue in {self.language}:", self.vocabulary.framing()[0]
        if len(whole := start + self.vocabulary.encode(f"{request} {text}")) <= self.room:
            return whole
        kept = start + self.vocabulary.encode(request)
        return kept + whole[-max(1, self.room - len(kept)) :]

    def prompt(self, text: str, setting: Setting, push: Floats | None) -> Prompt:
        asks = setting.method in (PROMPT, WITH_PROMPT)
        if self.frame:
            tokens = self.frame.ids(self.vocabulary, f"{text} Answer in {self.language}." if asks else text)
        else:
            tokens = tuple(self._asking(text) if asks else self.vocabulary.context_ids(text, self.room)[0])
        return Prompt(tokens, setting.layer, push, setting.method == ANSWER_ONLY, setting.method == NORM_KEPT)
