"""A monitor's states against transformers' own, and how they are stored."""

import numpy as np
import pytest
import torch

from isogloss.errors import UserError
from isogloss.model.hooks import block_names
from isogloss.model.pooling import depth, layer_numbers, pooled_states
from isogloss.storage.sentence_states import read_sentence_states, write_sentence_states
from support.tiny import random_model

TEXTS = [[7], [5, 9, 11, 4], [5, 9, 11, 4], *([3 + n] * 2 + list(range(10, 28 + n)) for n in range(3))]


@pytest.mark.parametrize("kind", ["llama", "xlm-roberta"])
@pytest.mark.parametrize("layers", [[0, 1], [0, 2]])
def test_states_are_those_of_each_text_alone(kind, layers):
    model = random_model(kind, 50, tied=True).requires_grad_(False)
    alone = [model(torch.tensor([ids]), output_hidden_states=True).hidden_states for ids in TEXTS]
    for pooling, first in (("mean", 1), ("last", -1)):
        expected = [
            [
                states[layer][0, first if len(ids) > 1 else 0 :].mean(dim=0)
                for ids, states in zip(TEXTS, alone, strict=True)
            ]
            for layer in layers
        ]
        found = pooled_states(model, TEXTS, layers, pooling)
        assert found.numpy() == pytest.approx(np.array(expected), abs=1e-4)


def test_a_pass_stops_at_its_last_layer_and_leaves_no_hook():
    model, calls = random_model("llama", 50, tied=True, num_hidden_layers=4), []
    pooled_states(model, TEXTS, [0], "mean")  # the model's self-checks run every layer, once
    hooks = [len(each._forward_pre_hooks) for each in model.modules()]
    for place, name in enumerate(block_names(model)):
        model.get_submodule(name).register_forward_hook(lambda *_, place=place: calls.append(place))
    pooled_states(model, TEXTS, [0, 2], "mean")
    assert set(calls) == {0, 1}
    assert [len(each._forward_pre_hooks) for each in model.modules()] == hooks
    assert depth(model) == 4


def test_layers_by_number_and_by_share():
    assert layer_numbers([0.3, 0.4, 0.5, 0.6], 12) == [0, 4, 5, 6, 7]
    assert layer_numbers([1, 1.0, 0.01], 12) == [0, 1, 12]
    with pytest.raises(UserError, match="has 12 layers"):
        layer_numbers([13], 12)


def test_stored_states_keep_a_small_change_in_a_huge_dimension(tmp_path):
    states = np.random.default_rng(0).normal(size=(2, 100, 64)).astype(np.float32)
    states[:, :, 0], states[:, :, 1], states[:, :, 2] = 3e4 + 10 * states[:, :, 0], 1e6 * states[:, :, 1], 7
    write_sentence_states(path := tmp_path / "states.safetensors", states, [0, 5])
    error = np.abs(read_sentence_states(path)[5] - states[1]).max(axis=0)
    assert (error <= 2e-3 * states[1].std(axis=0)).all()
    assert path.stat().st_size < 0.55 * states.nbytes
