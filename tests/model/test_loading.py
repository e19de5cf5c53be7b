"""A model that is loaded once, with fused attention and in large batches, gives what a fresh one does."""

from types import SimpleNamespace

import pytest
import torch
from transformers import AttentionInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from isogloss.engine.execution.runner import call_step
from isogloss.errors import UserError
from isogloss.model import batches, forward
from isogloss.model.checkpoint import local_files
from isogloss.model.generation import continue_prompts
from isogloss.model.likelihood import log_likelihoods
from isogloss.model.loading import load_for_step
from isogloss.model.prompts import Prompt
from isogloss.model.resident import Resident
from isogloss.step import Step
from isogloss.store.checkpoint import Checkpoint
from support.tiny import ARCHITECTURES, MASKED, random_model, save_random_model

CONTEXTS = [(list(range(10, 10 + length)), length - 1) for length in (30, 29, 5)]


def step_for(folder, resident, precision="float32"):
    Checkpoint(str(folder), None, dict.fromkeys(local_files(folder), "")).write(
        path := folder / ".checkpoint"
    )
    return Step({"precision": precision}, {"checkpoint": path}, {}, {"device": "cpu"}, loaded=resident.model)


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_a_model_serves_the_next_job_after_all_that_a_job_does_with_it(tmp_path, kind):
    step = step_for(save_random_model(tmp_path, kind), resident := Resident())
    model = load_for_step(step)
    before = forward.context_states(model, CONTEXTS)
    forward.measure_head(model, CONTEXTS[0], 300)
    if kind not in MASKED:
        push = torch.ones(model.get_output_embeddings().weight.shape[1]).numpy()
        (new,) = continue_prompts(model, [Prompt((11, 12, 13), None, push)], 3, 300)
        log_likelihoods(model, [((11, 12, 13), new)], 300)
    resident.keep_only(None)
    assert load_for_step(step) is model
    assert forward.context_states(model, CONTEXTS).equal(before)


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.model.layers[1].register_forward_pre_hook(lambda _, given: (given[0] + 1,)),
        lambda model: model.model.norm.register_forward_hook(lambda _, __, output: 2 * output),
        lambda model: model.model.norm.weight.mul_(2),
        lambda model: model.model.layers.pop(1),
        lambda model: model.to(torch.bfloat16),
        lambda model: model.train(),
    ],
)
def test_a_model_that_a_job_has_changed_is_loaded_again(tmp_path, change):
    step = step_for(save_random_model(tmp_path, "llama"), resident := Resident())
    before = forward.context_states(model := load_for_step(step), CONTEXTS)
    change(model)
    resident.keep_only(None)
    assert load_for_step(step) is not model
    assert forward.context_states(load_for_step(step), CONTEXTS).equal(before)


def test_another_precision_or_folder_is_another_model(tmp_path):
    one, other = (save_random_model(tmp_path / name, "llama") for name in ("one", "other"))
    resident = Resident()
    asked = ((one, "float32"), (one, "bfloat16"), (other, "float32"))
    assert len({load_for_step(step_for(folder, resident, precision)) for folder, precision in asked}) == 3


@pytest.mark.parametrize("fits_alone", [True, False])
def test_a_job_that_earlier_models_leave_no_room_for_is_run_again_without_them(tmp_path, fits_alone):
    step = step_for(save_random_model(tmp_path, "llama"), resident := Resident())
    load_for_step(step)
    attempts = []

    def work(_step):
        attempts.append(bool(resident))
        if resident or not fits_alone:
            raise torch.OutOfMemoryError

    if fits_alone:
        call_step(work, step, resident)
    else:
        with pytest.raises(UserError, match="ran out of memory"):
            call_step(work, step, resident)
    assert attempts == [True, False]


@pytest.mark.parametrize(("kind", "attention"), [("llama", "sdpa"), ("bert", "sdpa"), ("gemma2", "eager")])
def test_attention_is_fused_unless_it_has_a_soft_cap(tmp_path, kind, attention):
    load_for_step(step := step_for(save_random_model(tmp_path, kind), Resident()))
    assert step.facts["attention"] == attention


@pytest.mark.parametrize("fault", ["mask", "causality", "error"])
def test_fused_attention_that_differs_is_not_used(tmp_path, monkeypatch, fault):
    def attend(module, query, key, value, mask, **options):
        if fault == "error":
            raise RuntimeError("no kernel")
        if fault == "mask" or mask is None:
            mask, options = None, options | {"is_causal": fault == "mask"}
        return sdpa_attention_forward(module, query, key, value, mask, **options)

    step = step_for(save_random_model(tmp_path, "bert" if fault == "mask" else "llama"), Resident())
    monkeypatch.setitem(AttentionInterface._global_mapping, "sdpa", attend)
    load_for_step(step)
    assert step.facts["attention"] == "eager"


@pytest.mark.parametrize(
    ("free_gb", "tokens"), [(0.1, 1024), (8, 2048), (24, 8192), (24.5, 8192), (500, 32768)]
)
def test_a_gpus_batches_follow_its_fullest_card(monkeypatch, free_gb, tokens):
    assert batches.tokens_at_once(random_model("llama", 400, True)) == 1024
    like_qwen = SimpleNamespace(
        parameters=lambda: [SimpleNamespace(device=torch.device("cuda", card)) for card in (0, 1)],
        get_output_embeddings=lambda: SimpleNamespace(weight=torch.empty(9, 2560)),
        config=SimpleNamespace(get_text_config=lambda: SimpleNamespace(num_hidden_layers=36)),
        dtype=torch.bfloat16,
    )
    # Half of what is free lies in torch's own cache.
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda card: (free_gb * 5e8 * (1 + 9 * card.index), 0))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda _: 8e9 + free_gb * 5e8)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda _: 8e9)
    assert batches.tokens_at_once(like_qwen) == tokens
