"""Reads the drawn sentences, and runs the model over them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isogloss.model import loading, sentences
from isogloss.model.vocabulary import Vocabulary
from isogloss.step import Step
from isogloss.storage.tables import read_table


class Reading(NamedTuple):
    vocabulary: Vocabulary
    ids: list[list[int]]
    states: NDArray[np.float32]  # (layers + 1, sentences, width)
    room: int  # a sentence with more tokens was read in pieces


def read_drawn(path: Path) -> dict[int, str]:
    return {int(row["number"]): row["text"] for row in read_table(path)}


def read_with_model(step: Step, texts: Iterable[str]) -> Reading:
    model = loading.load_for_step(step)
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    ids = [vocabulary.encode(text) for text in texts]
    states = sentences.mean_states(model, vocabulary, ids).numpy()
    return Reading(vocabulary, ids, states, sentences.room(model, vocabulary))
