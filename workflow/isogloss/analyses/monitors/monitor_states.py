"""Runs a model over one set of a monitor's sentences. It sees no labels, so equal texts share a key."""

import numpy as np

from isogloss.model.loading import load_for_step
from isogloss.model.pooling import Framing, depth, layer_numbers, pooled_states
from isogloss.model.vocabulary import Vocabulary
from isogloss.step import Step
from isogloss.storage.sentence_states import write_sentence_states
from isogloss.storage.tables import read_table


def run(step: Step) -> None:
    if not (texts := [row["text"] for row in read_table(step.inputs["texts"])]):
        write_sentence_states(step.outputs["states"], np.zeros((0, 0, 0), np.float32), [])
        return
    model = load_for_step(step)
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    framing, layers = Framing.of(model, vocabulary), layer_numbers(step.settings["layers"], depth(model))
    ids, reserved = list(map(vocabulary.encode, texts)), set(vocabulary.ids.reserved)
    # A text may be nothing but characters that the tokenizer drops.
    framed = [framing.framed(each) or vocabulary.encode(".") for each in ids]
    write_sentence_states(
        step.outputs["states"],
        pooled_states(model, framed, layers, step.settings["pooling"]).numpy(),
        layers,
        tokens=[len(each) for each in ids],
        unknown=[sum(token in reserved for token in each) for each in ids],
        start=np.array(framing.start, np.int64),
        end=np.array(framing.end, np.int64),
        room=framing.room,
    )
