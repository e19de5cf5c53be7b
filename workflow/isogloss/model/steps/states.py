"""Runs a model over a language's contexts, for their states at every layer."""

import numpy as np

from isogloss.data.contexts import read_contexts
from isogloss.model import forward, loading
from isogloss.model.blocks import describe_blocks
from isogloss.model.unembedding import read_unembedding
from isogloss.model.vocabulary import Vocabulary
from isogloss.seeds import HELD_OUT
from isogloss.step import Step
from isogloss.storage.layers import write_layers
from isogloss.storage.states import States


def run(step: Step) -> None:
    step.facts["self_checked"] = True  # see `was_misread` in store/migrate.py
    model = loading.load_for_step(step)
    vocabulary = Vocabulary.read(step.inputs["tokenizer"], step.inputs["vocabulary"])
    contexts = read_contexts(step.inputs["contexts"])
    encoded = [vocabulary.context_ids(context.text, forward.token_limit(model)) for context in contexts]

    matrix = read_unembedding(step.inputs["unembedding"])
    head = forward.measure_head(model, encoded[0], vocabulary.ids.size)
    step.facts["logit_error"] = forward.verify_head(model, head, matrix, encoded[:2])
    states, layers = forward.states_by_layer(model, encoded, step.settings["layer_contexts"])
    step.facts["blocks"] = describe_blocks(model)

    numbers = np.array([context.number for context in contexts])
    States(numbers, states.cpu().numpy(), head).write(step.outputs["states"])
    held_out = np.array([context.fold == HELD_OUT for context in contexts[: layers.shape[1]]])
    write_layers(step.outputs["layers"], layers.numpy(), held_out)
