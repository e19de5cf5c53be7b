"""Models that the fast paths would misread are read another way, or refused by the name of a check."""

import random
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from architecture_models import FAMILIES, save_tiny
from architectures import MEASURED, REFUSED, UNBUILT, WRONG, try_architecture
from isogloss.cli.export_vector import _block_labels
from isogloss.errors import UserError
from isogloss.model import forward, generation, loading
from isogloss.model.blocks import describe_blocks, recover_blocks
from isogloss.model.generation import continue_prompts
from isogloss.model.hooks import pushed
from isogloss.model.likelihood import log_likelihoods
from isogloss.model.prompts import Prompt
from support.tiny import ARCHITECTURES, MASKED, random_model, save_random_model

CPU = torch.device("cpu")
PROMPTS = [Prompt(tuple(range(20, 32 + extra)), None, None) for extra in range(8)]
SAMPLE = [
    (kind, family)
    for family, count in zip(FAMILIES, (6, 2, 2), strict=True)
    for kind in random.Random(0).sample(sorted(FAMILIES[family][0]), count)
]


@pytest.mark.parametrize(("kind", "family"), SAMPLE)
def test_a_sample_of_all_architectures_is_measured_or_refused(tmp_path, kind, family):
    found = try_architecture(kind, family, tmp_path)
    assert found.outcome in (MEASURED, REFUSED, UNBUILT), found.detail


@pytest.mark.parametrize(
    ("kind", "family", "outcome", "said"),
    [
        ("qwen3_vl", "image-and-text", MEASURED, "a shared start"),
        ("qwen2_5_vl", "image-and-text", MEASURED, "a shared start"),
        ("mistral3", "image-and-text", MEASURED, ""),  # here its tower is as deep as its text model
        ("rwkv", "causal", MEASURED, "generating from a batch gives other numbers"),
        ("roberta", "causal", MEASURED, "generating from a shared start gives other numbers"),
        ("fnet", "masked", MEASURED, "states are read one text at a time"),
        ("xlm", "masked", MEASURED, ""),
        ("xlnet", "causal", REFUSED, "fails the layer check"),
    ],
)
def test_architectures_that_need_a_check(tmp_path, kind, family, outcome, said):
    found = try_architecture(kind, family, tmp_path)
    assert found.outcome == outcome, found.detail
    assert said in found.detail if said else not found.detail


def test_the_comparison_finds_a_wrong_text_when_the_check_is_off(tmp_path, monkeypatch):
    monkeypatch.setattr(generation, "_generates_alike", lambda *_: True)
    assert try_architecture("rwkv", "causal", tmp_path).outcome == WRONG


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("kind", sorted(ARCHITECTURES.keys() - set(MASKED)))
def test_rounding_does_not_cost_a_sound_model_its_batches(kind, dtype, caplog):
    model = random_model(kind, 50, tied=False).to(dtype)
    with torch.no_grad():
        continue_prompts(model, PROMPTS, 1, 50)
        log_likelihoods(model, [(PROMPTS[0].tokens, new) for new in ((5, 6), (7,))], 50)
    assert forward.pads_safely(model)
    assert "With this model" not in caplog.text


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_model_whose_rows_mix_is_run_one_text_at_a_time(dtype):
    model = random_model("llama", 50, tied=False).to(dtype).requires_grad_(False)
    texts = [(each.tokens, new) for each in PROMPTS[:2] for new in ((5, 6), (7,))]
    contexts = [(list(each.tokens), 11) for each in PROMPTS]
    expected = (
        [continue_prompts(model, [each], 3, 50)[0] for each in PROMPTS],
        [log_likelihoods(model, [each], 50)[0] for each in texts],
    )
    mixing = random_model("llama", 50, tied=False).to(dtype).requires_grad_(False)
    mixing.model.norm.register_forward_hook(lambda _, __, states: states.roll(1, dims=0))
    assert (continue_prompts(mixing, PROMPTS, 3, 50), log_likelihoods(mixing, texts, 50)) == expected
    assert forward.context_states(mixing, contexts).equal(forward.context_states(model, contexts, 1))


def test_a_model_that_cannot_generate_is_refused_by_name(monkeypatch):
    model = random_model("llama", 50, tied=False)
    monkeypatch.setattr(model, "generate", lambda *_, **__: [][0])
    with pytest.raises(UserError, match=r"fails the generation check.*IndexError"):
        continue_prompts(model, PROMPTS, 2, 50)


def test_a_block_that_serves_two_layers_is_not_pushed():
    model = random_model("llama", 50, tied=False)
    model.config.use_cache = False
    model.model.layers[1] = model.model.layers[0]
    with pytest.raises(UserError, match="fails the layer check"), pushed(model, {1: torch.ones(32)}):
        pass


@pytest.fixture(scope="module")
def skipping(tmp_path_factory):
    """Text skips block 1 of 4, which attends to an image."""
    save_tiny("mllama", "image-and-text", folder := tmp_path_factory.mktemp("mllama"))
    config = transformers.AutoConfig.from_pretrained(folder)
    config.text_config.cross_attention_layers = [1]
    config.text_config.initializer_range = 0.2
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    return folder


def test_a_model_that_skips_a_block_is_steered_as_one_without_it(skipping):
    model = loading.load_model(skipping, "float32", CPU)
    shorter = loading.load_model(skipping, "float32", CPU)
    del shorter.model.layers[1]
    shorter.model.cross_attention_layers = []
    push = 5 * np.random.default_rng(0).normal(size=64)
    prompts = [PROMPTS[0], *(PROMPTS[0]._replace(layer=layer, push=push) for layer in range(3))]
    texts = continue_prompts(model, prompts, 6, 300)
    assert texts == continue_prompts(shorter, prompts, 6, 300)
    assert texts[0] not in texts[1:]


def test_an_exported_vector_names_its_block_and_gguf_is_refused_where_it_would_miss(skipping):
    blocks = describe_blocks(loading.load_model(skipping, "float32", CPU))
    assert recover_blocks(skipping, "float32", 3) == blocks
    labels = _block_labels(blocks, 2, Path("fr.safetensors"))
    assert (labels["block"], labels["block_index"]) == ("model.layers.3", "3")
    with pytest.raises(UserError, match=r"llama\.cpp might steer a different block"):
        _block_labels(blocks, 2, Path("fr.gguf"))


def test_the_blocks_of_a_plain_model_are_recovered_without_its_weights(tmp_path):
    blocks = describe_blocks(loading.load_model(save_random_model(tmp_path, "gpt2"), "float32", CPU))
    (tmp_path / "model.safetensors").unlink()
    assert recover_blocks(tmp_path, "float32", 2) == blocks
    assert _block_labels(blocks, 1, Path("fr.gguf"))["block"] == "transformer.h.1"
