from itertools import product

import numpy as np
import pytest
import torch
import transformers

from isogloss.analyses.generation.pushes import Prompter, Setting
from isogloss.errors import UserError
from isogloss.model import forward, generation, loading
from isogloss.model.generation import continue_prompts
from isogloss.model.hooks import pushed
from isogloss.model.likelihood import log_likelihoods
from isogloss.model.prompts import Prompt
from isogloss.model.tokenizer_loading import load_vocabulary
from support.tiny import ARCHITECTURES, MASKED, SENTENCES, random_model, save_random_model

CAUSAL = [kind for kind in ARCHITECTURES if kind not in MASKED]


def greedy(model, prompt, count, size):
    """One prompt, with no cache and no padding."""
    tokens = list(prompt.tokens)

    def push(states):
        moved = states + torch.tensor(prompt.push).to(states)
        if prompt.keeps_norm:
            moved *= states.norm(dim=-1, keepdim=True) / moved.norm(dim=-1, keepdim=True)
        first = len(prompt.tokens) - 1 if prompt.answer_only else 0
        return torch.cat([states[:, :first], moved[:, first:]], dim=1)

    with pushed(model, {} if prompt.push is None else {prompt.layer: push}):
        for _ in range(count):
            if (token := int(model(torch.tensor([tokens])).logits[0, -1, :size].argmax())) == 2:
                break
            tokens.append(token)
    return tuple(tokens[len(prompt.tokens) :])


@pytest.mark.parametrize("start", [(), tuple(range(20, 30))], ids=["apart", "shared start"])
@pytest.mark.parametrize("kind", CAUSAL)
def test_a_batch_of_mixed_pushes_equals_greedy_decoding_one_by_one(tmp_path, monkeypatch, kind, start):
    monkeypatch.setattr(generation, "_FEWEST_SHARING", 1)
    save_random_model(tmp_path, kind, tied=False, padding=3)
    transformers.GenerationConfig(do_sample=True, repetition_penalty=5.0).save_pretrained(tmp_path)
    model, vocabulary = (
        loading.load_model(tmp_path, "float32", torch.device("cpu")),
        load_vocabulary(tmp_path),
    )
    assert vocabulary.special_ids() == [0, 1, 2, 3, 4]
    size, rng = vocabulary.ids.size, np.random.default_rng(0)
    settings = [(None, None), *((layer, 2 * rng.normal(size=32)) for layer in (None, 0, 1))]
    settings += [(0, settings[2][1], True, False), (1, settings[3][1], False, True)]
    prompts = [
        Prompt(start + tuple(vocabulary.context_ids(SENTENCES[index][: 8 + 9 * index], 99)[0]), *setting)
        for index in range(3)
        for setting in settings
    ]
    continued = continue_prompts(model, prompts, 6, size, at_once=7)
    assert continued == [greedy(model, prompt, 6, size) for prompt in prompts]
    assert continued[0] not in continued[1:4]

    texts = [(prompt.tokens, new) for prompt, new in zip(prompts, continued, strict=True) if new]
    *scores, empty = log_likelihoods(model, [*texts, ((0, 5), ())], size)
    assert empty is None
    for (prompt, new), score in zip(texts, scores, strict=True):
        log_p = (
            model(torch.tensor([prompt + new])).logits[0, len(prompt) - 1 :, :size].double().log_softmax(1)
        )
        assert score == pytest.approx(float(log_p[range(len(new)), new].mean()), abs=1e-4)


@pytest.mark.parametrize(("kind", "layer"), [*product(CAUSAL, range(3)), *product(MASKED, [0])])
def test_a_push_at_a_layer_enters_the_stream_that_the_layers_mean_was_read_from(kind, layer):
    model = random_model(kind, 50, tied=True, **{"n_layer" if kind == "gpt2" else "num_hidden_layers": 3})
    one, other = [([0, 7, 8, 9], 3)], [([0, 7, 8, 20], 3)]
    with torch.no_grad():
        here, there = forward.forward(model, one), forward.forward(model, other)
        push = torch.zeros(1, 4, 32)
        push[0, 3] = there.layers[layer, 0] - here.layers[layer, 0]
        with pushed(model, {layer: push}):
            torch.testing.assert_close(forward.forward(model, one).states, there.states, atol=1e-4, rtol=0)
        torch.testing.assert_close(forward.forward(model, one).states, here.states)


@pytest.mark.parametrize("named", [True, False])
def test_a_text_ends_at_the_configs_end_or_a_special_token_even_of_id_zero(named):
    model, prompts = random_model("llama", 50, tied=False), [Prompt((5, 11), None, None)]
    model.config.eos_token_id = None
    (whole,) = continue_prompts(model, prompts, 6, 50)
    last = next(token for token in whole if token != whole[0])
    for weight in (model.get_input_embeddings().weight.data, model.get_output_embeddings().weight.data):
        weight[[0, last]] = weight[[last, 0]]
    model.config.eos_token_id = 0 if named else None
    before = tuple(token or last for token in whole[: whole.index(last)])
    assert continue_prompts(model, prompts, 6, 50, [] if named else [0]) == [before]


def test_a_text_that_is_finished_stops_while_the_others_go_on():
    model, asked = random_model("llama", 50, tied=False), []
    model.config.eos_token_id = None
    prompts = [Prompt((5, 11), None, None), Prompt((7, 8, 30), None, None)]
    first, second = continue_prompts(model, prompts, 20, 50)

    def is_finished(tokens):
        asked.append(tokens)
        return tokens == first[:8]

    assert continue_prompts(model, prompts, 20, 50, is_finished=is_finished) == [first[:8], second]
    assert sorted(asked) == sorted([first[:8], second[:8], second[:16]])


def test_a_batch_that_does_not_fit_is_halved(monkeypatch):
    model, prompts = (
        random_model("llama", 50, tied=True),
        [Prompt((0, token), None, None) for token in range(5, 13)],
    )
    expected, generate = continue_prompts(model, prompts, 4, 50), model.generate

    def cramped(ids, **keywords):
        if len(ids) > 2:
            raise torch.OutOfMemoryError
        return generate(ids, **keywords)

    monkeypatch.setattr(model, "generate", cramped)
    assert continue_prompts(model, prompts, 4, 50) == expected


def test_a_shared_start_is_read_once_for_each_push():
    model, read = random_model("llama", 50, tied=False), []
    pushes = [(None, None), (1, np.ones(32))]
    prompts = [Prompt((*range(5, 35), last), *push) for last in range(35, 45) for push in pushes]
    continue_prompts(model, prompts, 1, 50)  # with the checks, which are made once
    model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: read.append(ids[0].numel()))
    continue_prompts(model, prompts, 1, 50)
    assert sum(read) == 2 * 30 + len(prompts)


def test_a_push_that_overflows_stops_with_the_remedy():
    model = random_model("llama", 50, tied=False).half().eval()
    with pytest.raises(UserError, match="precision"):
        continue_prompts(model, [Prompt((5, 6, 7), 1, np.full(32, 1e6))], 3, 50)


@pytest.mark.parametrize("room", [30, 500])
def test_a_text_that_is_cut_keeps_the_request_before_it(tmp_path, room):
    save_random_model(tmp_path, "llama", tied=False)
    vocabulary, text = load_vocabulary(tmp_path), " ".join(SENTENCES[:8])
    whole = vocabulary.context_ids(f"Continue in French: {text}", 10_000)[0]
    request = vocabulary.context_ids("Continue in French:", 10_000)[0]
    tokens = list(Prompter(vocabulary, None, "French", room).prompt(text, Setting("prompt"), None).tokens)
    assert 30 < len(whole) < 500
    assert len(tokens) == min(room, len(whole))
    assert tokens == request + whole[len(request) - len(tokens) :]
